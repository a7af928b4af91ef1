import { signal } from '@preact/signals';
import type { Machine } from '../machines/machine.ts';

const SCREENS = ['inbox', 'session', 'start', 'projects', 'agents', 'log', 'machines', 'machine', 'settings'] as const;
export type ScreenName = (typeof SCREENS)[number];

interface Route {
  screen: ScreenName;
  /** The first machine, when there is none. */
  machineId?: string;
  sessionId?: string;
}

export const route = signal<Route>({ screen: 'inbox' });

export function screenHref(screen: ScreenName, machine?: Pick<Machine, 'id'>): string {
  return machine ? `#/${screen}/${machine.id}` : `#/${screen}`;
}

export function sessionHref(machine: Pick<Machine, 'id'>, sessionId: string): string {
  return `${screenHref('session', machine)}?${new URLSearchParams({ id: sessionId })}`;
}

export function followRoute(): void {
  const read = (): void => {
    const [path = '', query] = location.hash.split('?');
    const [, name, machineId] = path.split('/');
    const screen = SCREENS.find((each) => each === name) ?? 'inbox';
    route.value = { screen, machineId, sessionId: new URLSearchParams(query).get('id') ?? undefined };
  };
  addEventListener('hashchange', read);
  read();
}
