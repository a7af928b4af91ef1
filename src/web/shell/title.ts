import { computed, effect } from '@preact/signals';
import { inboxCount } from '../inbox/entries.ts';
import { machines } from '../machines/machine.ts';

export function followTitle(): void {
  const title = computed(() => {
    if (machines.value.every(({ link }) => link.value === 'offline')) return 'Disconnected · Flybridge';
    return inboxCount.value > 0 ? `(${inboxCount.value}) Flybridge` : 'Flybridge';
  });
  effect(() => {
    document.title = title.value;
  });
}
