import { effect, signal, untracked } from '@preact/signals';
import { oneLine, visible } from '../../protocol/text.ts';
import { type Entry, entries, soughtKey } from '../inbox/entries.ts';
import { type Machine, machines } from '../machines/machine.ts';
import { projectName, titleOf } from '../sessions/names.ts';
import { screenHref } from '../shell/route.ts';
import { recall, remember } from '../storage.ts';
import { toast } from '../ui/toasts.tsx';

/** Past this many at once, one summary stands for the rest. */
const MOST_SHOWN = 3;
const MOST_REMEMBERED = 20_000;
const BODY_CHARS = 180;
const SUMMARY = 'summary';

export const canNotify = 'Notification' in globalThis;
export const isNotifying = signal(canNotify && Notification.permission === 'granted' && recall('notify') === 'on');

export async function toggleNotifications(): Promise<void> {
  const wanted = !isNotifying.value;
  const allowed = wanted && (await Notification.requestPermission()) === 'granted';
  isNotifying.value = allowed;
  remember('notify', allowed ? 'on' : undefined);
  if (wanted && !allowed) {
    toast({ status: 'failed', message: 'The browser blocks notifications here. Allow them in its site settings.' });
  }
}

const shown = new Map<string, Notification>();

export function notifyOfNewEntries(): void {
  // Entries are remembered after they go, since a restarted daemon finds the same requests again one by one.
  const known = new Set<string>();
  const heardFrom = new Set<Machine>();
  effect(() => {
    const waiting = new Map(entries.value.map((entry) => [tagOf(entry), entry]));
    for (const tag of shown.keys()) if (tag === SUMMARY ? waiting.size === 0 : !waiting.has(tag)) close(tag);

    const fresh = [...waiting].filter(([tag]) => !known.has(tag));
    const news = fresh.map(([, entry]) => entry).filter(({ machine }) => heardFrom.has(machine));
    for (const [tag] of fresh) known.add(tag);
    for (const tag of known) {
      if (known.size <= MOST_REMEMBERED) break;
      known.delete(tag);
    }
    for (const machine of machines.value) if (machine.online.value) heardFrom.add(machine);
    if (news.length > 0) untracked(() => announce(news));
  });
  addEventListener('focus', () => {
    for (const tag of shown.keys()) close(tag);
  });
}

function tagOf({ key, machine, request }: Entry): string {
  return request ? `${machine.id} ${request.id}` : key;
}

function announce(news: Entry[]): void {
  if (!isNotifying.value || (!document.hidden && document.hasFocus())) return;
  if (shown.size + news.length > MOST_SHOWN) {
    if (!shown.has(SUMMARY)) show(SUMMARY, 'Several agents need you', 'Open the inbox to see them all.');
    return;
  }
  for (const entry of news) {
    const { session, request } = entry;
    const what = request ? visible(request.heading) : session.status === 'error' ? 'Failed' : 'Finished';
    const body = oneLine(request?.preview ?? session.lastMessage ?? titleOf(session), BODY_CHARS);
    show(tagOf(entry), `${projectName(session)}: ${what}`, body, entry.key);
  }
}

function show(tag: string, title: string, body: string, key?: string): void {
  try {
    const notification = new Notification(title, { body, tag });
    notification.onclose = () => shown.delete(tag);
    notification.onclick = () => {
      focus();
      location.hash = screenHref('inbox');
      soughtKey.value = key;
      close(tag);
    };
    shown.set(tag, notification);
  } catch {
    // Browsers on Android have the class, but let only a service worker use it.
  }
}

function close(tag: string): void {
  shown.get(tag)?.close();
  shown.delete(tag);
}
