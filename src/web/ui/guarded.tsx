import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { useGuard } from './guard.ts';

/** For a button that cannot be undone, and that may appear where another has just been. */
export function Guarded({ children }: { children(armed: boolean): VNode }): VNode {
  const element = useRef<HTMLSpanElement>(null);
  return (
    <span ref={element} class="guarded">
      {children(useGuard(element))}
    </span>
  );
}
