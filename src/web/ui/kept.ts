import { useReducer } from 'preact/hooks';
import { recall, remember } from '../storage.ts';

/** For a browser that keeps nothing. */
const held = new Map<string, string | undefined>();

/** State that outlasts a reload. */
export function useKept(key: string): [string | undefined, (value: string | undefined) => void] {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  if (!held.has(key)) held.set(key, recall(key));
  return [
    held.get(key),
    (next) => {
      held.set(key, next);
      remember(key, next);
      redraw();
    },
  ];
}
