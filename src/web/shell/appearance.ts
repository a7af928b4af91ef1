import { effect } from '@preact/signals';
import { prefersDark } from '../environment.ts';
import { machines } from '../machines/machine.ts';
import { recall, remember } from '../storage.ts';

/** The last appearance is kept, so that a reload does not flash the other theme while it connects. */
export function followAppearance(): void {
  effect(() => {
    const appearance = machines.value[0]?.view.value?.appearance ?? recall('appearance') ?? 'system';
    const system = prefersDark.value ? 'dark' : 'light';
    document.documentElement.dataset.theme = appearance === 'system' ? system : appearance;
    remember('appearance', appearance);
  });
}
