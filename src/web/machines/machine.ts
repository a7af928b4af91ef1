import { batch, computed, signal } from '@preact/signals';
import type { AppClient, Mirror } from '../../protocol/app-client.ts';
import type { MachineView, RequestView, SessionView } from '../../protocol/views.ts';
import { Connection } from './connection.ts';
import type { Refusal, Transport } from './transport.ts';

/** One machine's state as last heard, and the way to reach it. */
export class Machine {
  readonly id: string;
  readonly link = signal<'connecting' | 'online' | 'offline' | Refusal>('connecting');
  readonly online = computed(() => this.link.value === 'online');
  readonly view = signal<MachineView | undefined>(undefined);
  readonly sessions = signal<ReadonlyMap<string, SessionView>>(new Map());
  readonly requests = signal<readonly RequestView[]>([]);
  readonly #connection: Connection;

  constructor(id: string, transport: Transport) {
    this.id = id;
    this.#connection = new Connection(transport, {
      changed: (mirror) => batch(() => this.#hear(mirror)),
      lost: (refusal) => batch(() => this.#lose(refusal)),
    });
  }

  get client(): AppClient {
    return this.#connection.client;
  }

  reconnect(): void {
    this.#connection.check();
  }

  #hear({ machine, sessions, requests }: Mirror): void {
    this.link.value = 'online';
    this.view.value = machine;
    this.sessions.value = new Map(sessions);
    this.requests.value = [...requests.values()];
  }

  #lose(refusal?: Refusal): void {
    this.link.value = refusal ?? 'offline';
    if (!refusal) return;
    this.view.value = undefined;
    this.sessions.value = new Map();
    this.requests.value = [];
  }
}

export const machines = signal<readonly Machine[]>([]);
