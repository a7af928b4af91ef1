import { type CommandBody, device, UNKNOWN_OUTCOME } from '../protocol/device.ts';
import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import { CommandError, failed, rejected, type Verdict } from './acks.ts';
import { claimedId, type Verified } from './guard.ts';
import { type Ledger, onlyReads } from './ledger.ts';
import type { Outbox } from './outbox.ts';

const NO_ID = `cmd_${'0'.repeat(32)}`;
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
  #waiting = 0;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    for (const id of parts.ledger.unfinished()) this.#conclude(id, CUT_OFF, true);
  }

  async receive(envelope: unknown): Promise<void> {
    const { ledger, verify } = this.#parts;
    let body: CommandBody;
    let admission: ReturnType<Ledger['admit']>;
    try {
      const verified = verify(envelope);
      body = verified.body;
      if (this.#waiting >= limits.linkCommandsInFlight)
        throw rejected('provider_error', 'Too many commands are under way. Try again.');
      admission = ledger.admit(verified, Date.now());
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
    this.#waiting++;
    await (admission.isNew ? this.#runFirst(body) : this.#repeat(body, admission.firstId));
    this.#waiting--;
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
    if (!this.#closed) this.#conclude(body.commandId, verdict, !onlyReads(body));
  }

  async #repeat(body: CommandBody, firstId: string): Promise<void> {
    const { ledger, outbox } = this.#parts;
    const verdict = await (this.#running.get(firstId) ??
      (onlyReads(body) ? this.#attempt(body) : (ledger.verdictOf(firstId) ?? CUT_OFF)));
    // If this one is lost, the gateway asks again.
    outbox.sendNow('command.ack', this.#ack(firstId, { ...verdict, status: 'duplicate' }), body.commandId);
  }

  /** One write holds both the result and its ack. The result of a command that only reads is not worth keeping. */
  #conclude(id: string, verdict: Verdict, keep: boolean): void {
    const { ledger, outbox, warn } = this.#parts;
    const ack = this.#ack(id, verdict);
    try {
      if (keep) {
        outbox.post('command.ack', ack, { inReplyTo: id, alongWith: () => ledger.finish(id, verdict) });
      } else {
        outbox.sendNow('command.ack', ack, id);
        ledger.finish(id, { status: verdict.status });
      }
    } catch (error) {
      warn(`could not record a result: ${messageOf(error)}`);
    }
  }

  #ack(commandId: string, { message, ...verdict }: Verdict): Verdict & { commandId: string } {
    return { commandId, ...verdict, message: message && this.#parts.scrub(message, device.ackMessageChars) };
  }
}
