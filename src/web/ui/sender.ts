import { batch, computed, signal } from '@preact/signals';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import type { CommandInput } from '../../protocol/app.ts';
import type { Outcome, SentCommand } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { toast } from './toasts.tsx';

type Concern = (command: SentCommand) => boolean;

/**
 * Sends one command at a time, and holds what came of it. A gateway's record of a command outranks what this socket
 * heard, since it also tells of an acknowledgement that came while the page was away.
 */
export class Sender {
  readonly #machine: Machine;
  readonly #concerns?: Concern;
  readonly #last = signal<{ key: string; reply?: Outcome } | undefined>(undefined);
  readonly #record = computed(() => {
    const key = this.#last.value?.key;
    return this.#machine.commands.value.findLast((each) => (key ? each.key === key : this.#concerns?.(each)));
  });
  readonly outcome = computed(() => (this.#record.value ? this.#record.value.outcome : this.#last.value?.reply));
  readonly pending = computed(() => (this.#record.value ?? this.#last.value) !== undefined && !this.outcome.value);
  /** Cleared once nothing shows `outcome`. A failure then becomes a toast, so that it is never lost. */
  isShown = true;

  /** `concerns` picks out its commands from before the page was loaded. */
  constructor(machine: Machine, concerns?: Concern) {
    this.#machine = machine;
    this.#concerns = concerns;
  }

  /** Resolves with nothing if another command is still on its way. */
  async send(command: CommandInput, key: string = crypto.randomUUID()): Promise<Outcome | undefined> {
    if (this.pending.peek()) return undefined;
    this.#last.value = { key };
    const reply = await this.#machine.client.command(command, key);
    batch(() => {
      if (this.#last.peek()?.key === key) this.#last.value = { key, reply };
      if (!this.isShown && reply.status !== 'done') toast(reply);
    });
    return reply;
  }
}

export function useSender(machine: Machine, concerns?: Concern): Sender {
  const sender = useMemo(() => new Sender(machine, concerns), [machine]);
  useLayoutEffect(
    () => () => {
      sender.isShown = false;
    },
    [sender],
  );
  return sender;
}
