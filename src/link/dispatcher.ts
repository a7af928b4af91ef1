import { type CommandBody, device, UNKNOWN_OUTCOME } from '../protocol/device.ts';
import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import { CommandError, failed, type Verdict } from './acks.ts';
import { claimedId, type Verified } from './guard.ts';
import { type Ledger, onlyReads } from './ledger.ts';
import type { Outbox } from './outbox.ts';

const NO_ID = `cmd_${'0'.repeat(32)}`;
/** The repeat of a read with a longer result is answered afresh, so that polling cannot fill the disk. */
const KEPT_READ_CHARS = 8192;
const CUT_OFF = failed(
  'provider_error',
  `Flybridge stopped while this ran, so its ${UNKNOWN_OUTCOME}. It will not be run again.`,
).verdict;

export type Completion = Pick<Verdict, 'result' | 'message'>;

interface Parts {
  ledger: Ledger;
  outbox: Outbox;
  verify(envelope: unknown): Verified;
  run(body: CommandBody): Promise<Completion>;
  scrub(text: string, length: number): string;
  warn(message: string): void;
}

function verdictOf(error: unknown): Verdict {
  return (error instanceof CommandError ? error : failed('provider_error', messageOf(error))).verdict;
}

/** Gives every envelope exactly one ack, and runs each command at most once. */
export class Dispatcher {
  readonly #parts: Parts;
  readonly #running = new Map<string, Promise<Verdict>>();
  #repeatsWaiting = 0;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    for (const id of parts.ledger.unfinished()) this.#conclude(id, CUT_OFF);
  }

  async receive(envelope: unknown): Promise<void> {
    const { ledger, verify } = this.#parts;
    let body: CommandBody;
    let admission: ReturnType<Ledger['admit']>;
    try {
      const verified = verify(envelope);
      body = verified.body;
      admission = ledger.admit(verified, Date.now(), this.#running.size < limits.linkCommandsInFlight);
    } catch (error) {
      // Not kept: what has not passed the guard must leave no trace.
      const id = claimedId(envelope);
      this.#parts.outbox.sendNow(
        'command.ack',
        this.#ack(id ?? NO_ID, { ...verdictOf(error), status: 'rejected' }),
        id,
      );
      return;
    }
    await (admission.isNew ? this.#runFirst(body) : this.#repeat(body, admission.firstId));
  }

  /** What is still running is left unfinished in the ledger, for whoever opens it next. */
  close(): void {
    this.#closed = true;
  }

  #attempt(body: CommandBody): Promise<Verdict> {
    return this.#parts.run(body).then((completion): Verdict => ({ status: 'completed', ...completion }), verdictOf);
  }

  async #runFirst(body: CommandBody): Promise<void> {
    const running = this.#attempt(body);
    this.#running.set(body.commandId, running);
    const verdict = await running;
    this.#running.delete(body.commandId);
    if (!this.#closed) this.#conclude(body.commandId, verdict, onlyReads(body));
  }

  async #repeat(body: CommandBody, firstId: string): Promise<void> {
    const { ledger, outbox } = this.#parts;
    const running = this.#running.get(firstId);
    // A refusal would be taken for the outcome of the first. Silence only makes the gateway ask again.
    if (running && this.#repeatsWaiting >= limits.commandsInFlight) return;
    const kept = ledger.verdictOf(firstId) ?? CUT_OFF;
    this.#repeatsWaiting++;
    const verdict = await (running ?? (onlyReads(body) && !kept.result ? this.#attempt(body) : kept));
    this.#repeatsWaiting--;
    // If this one is lost, the gateway asks again.
    outbox.sendNow('command.ack', this.#ack(firstId, { ...verdict, status: 'duplicate' }), body.commandId);
  }

  /** One write holds both the result and its ack. The answer to a read would be stale by the next connection. */
  #conclude(id: string, verdict: Verdict, isRead = false): void {
    const { ledger, outbox, warn } = this.#parts;
    const ack = this.#ack(id, verdict);
    try {
      if (isRead) {
        ledger.finish(id, JSON.stringify(verdict).length > KEPT_READ_CHARS ? { status: verdict.status } : verdict);
        outbox.sendNow('command.ack', ack, id);
      } else {
        outbox.post('command.ack', ack, { inReplyTo: id, alongWith: () => ledger.finish(id, verdict) });
      }
    } catch (error) {
      warn(`could not record a result: ${messageOf(error)}`);
    }
  }

  #ack(commandId: string, { message, ...verdict }: Verdict): Verdict & { commandId: string } {
    return { commandId, ...verdict, message: message && this.#parts.scrub(message, device.ackMessageChars) };
  }
}
