import { batch, signal } from '@preact/signals';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import type { CommandInput } from '../../protocol/app.ts';
import type { Outcome } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { toast } from './toasts.tsx';

/** Sends one command at a time, and holds what came of it. */
export class Sender {
  readonly pending = signal(false);
  readonly outcome = signal<Outcome | undefined>(undefined);
  /** Cleared once nothing shows `outcome`. A failure then becomes a toast, so that it is never lost. */
  isShown = true;
  readonly #machine: Machine;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** Resolves with nothing if another command is still on its way. */
  async send(command: CommandInput): Promise<Outcome | undefined> {
    if (this.pending.peek()) return undefined;
    this.#set(true, undefined);
    const outcome = await this.#machine.client.command(command);
    this.#set(false, outcome);
    if (!this.isShown && outcome.status !== 'done') toast(outcome);
    return outcome;
  }

  #set(pending: boolean, outcome: Outcome | undefined): void {
    batch(() => {
      this.pending.value = pending;
      this.outcome.value = outcome;
    });
  }
}

export function useSender(machine: Machine): Sender {
  const sender = useMemo(() => new Sender(machine), [machine]);
  useLayoutEffect(
    () => () => {
      sender.isShown = false;
    },
    [sender],
  );
  return sender;
}
