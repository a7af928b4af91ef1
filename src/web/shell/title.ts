import { computed, effect } from '@preact/signals';
import { inboxCount } from '../inbox/entries.ts';
import { link } from '../machines/connection.ts';

export function followTitle(): void {
  const title = computed(() => {
    if (link.value === 'offline') return 'Disconnected · Flybridge';
    return inboxCount.value > 0 ? `(${inboxCount.value}) Flybridge` : 'Flybridge';
  });
  effect(() => {
    document.title = title.value;
  });
}
