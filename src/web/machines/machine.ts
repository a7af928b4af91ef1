import { computed, signal } from '@preact/signals';
import type { ClientMessage } from '../../protocol/app.ts';
import { AppClient, type Mirror } from '../../protocol/app-client.ts';
import type { PairedMachine } from '../../protocol/gateway.ts';
import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import type { MachineView, RequestView, SentCommand, SessionView } from '../../protocol/views.ts';

/** One machine's state as last heard, and the way to reach it. */
export class Machine {
  readonly id: string;
  /** What its gateway says of it. Absent on the desk. */
  readonly pairing = signal<PairedMachine | undefined>(undefined);
  /** Whether this holds all that the server knows. A gateway answers for a machine that is offline, too. */
  readonly caughtUp = signal(false);
  readonly online = computed(() => this.caughtUp.value && this.pairing.value?.online !== false);
  readonly name = computed(() => oneLine(this.pairing.value?.name ?? '', limits.labelChars));
  readonly view = signal<MachineView | undefined>(undefined);
  readonly sessions = signal<ReadonlyMap<string, SessionView>>(new Map());
  readonly requests = signal<readonly RequestView[]>([]);
  /** The newest that a gateway has recorded, oldest first. */
  readonly commands = signal<readonly SentCommand[]>([]);
  /** Closed whenever the server is out of reach, so that nothing waits to be sent later. */
  client = new AppClient(() => {});

  constructor(id: string) {
    this.id = id;
    this.client.close();
  }

  /** Starts over with a snapshot, so that no gap can leave anything out. */
  attach(send: (message: ClientMessage) => void): void {
    this.client = new AppClient(send);
    this.client.subscribe((mirror) => this.#hear(mirror));
  }

  detach(): void {
    this.client.close();
    this.caughtUp.value = false;
  }

  #hear({ machine, sessions, requests, commands }: Mirror): void {
    this.caughtUp.value = true;
    this.view.value = machine;
    this.sessions.value = new Map(sessions);
    this.requests.value = [...requests.values()];
    this.commands.value = [...commands.values()].slice(-limits.listedCommands);
  }
}

export const machines = signal<readonly Machine[]>([]);

/** Only where it tells one machine from another. */
export function distinguishingName(machine: Machine): string | undefined {
  return machines.value.length > 1 ? machine.name.value : undefined;
}
