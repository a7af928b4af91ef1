import { limits } from '../protocol/limits.ts';
import { clip, messageOf } from '../protocol/text.ts';
import type { LogEntry, Outcome } from '../protocol/views.ts';
import { NoEvidence, Refusal } from './agent.ts';
import type { Caller, Ports } from './ports.ts';

export type Intent = Pick<LogEntry, 'action' | 'sessionId' | 'requestId'> & { caller: Caller; detail?: string };

const UNFINISHED: Outcome = { status: 'unknown', message: 'No outcome was recorded.' };

export function failure(error: unknown): Outcome {
  if (error instanceof Refusal) return { status: 'failed', refused: true, message: error.message };
  return { status: error instanceof NoEvidence ? 'unknown' : 'failed', message: messageOf(error) };
}

/** The durable log of who did what. */
export class Journal {
  readonly #ports: Ports;

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  /** Records something whose outcome is already known. */
  note({ caller, detail = '', ...intent }: Intent, outcome: Outcome): number {
    return this.#ports.store.addLogEntry({
      ...intent,
      at: this.#ports.clock.now(),
      who: caller.who,
      door: caller.door,
      detail: clip(detail, limits.logDetailChars),
      outcome: outcome.status,
      message: outcome.message,
    });
  }

  /** Records an intent. Until `finish`, and so after a crash, its outcome reads as unknown. */
  begin(intent: Intent): number {
    return this.note(intent, UNFINISHED);
  }

  /** Acts, and records the outcome. `act` starts before this returns, so nothing can come between. */
  async finish(entry: number, act: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = await act().catch(failure);
    try {
      this.#ports.store.finishLogEntry(entry, outcome);
    } catch (error) {
      // The agent has acted all the same, and the caller must hear that.
      this.#ports.warn(`Could not record an outcome: ${messageOf(error)}`);
    }
    return outcome;
  }

  record(intent: Intent, act: () => Promise<Outcome>): Promise<Outcome> {
    return this.finish(this.begin(intent), act);
  }
}
