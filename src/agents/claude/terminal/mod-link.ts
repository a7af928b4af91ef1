import type { ServerResponse } from 'node:http';
import { limits } from '../../../protocol/limits.ts';
import { Awaited } from '../../../system/awaited.ts';
import type { Instruction, Order, Report } from '../plugin/wire.ts';

/** Under the ten minutes after which Claude Code cancels a request. */
const POLL_MS = 9 * 60_000;
/** Between one poll and the next. A mod that takes longer has gone, or is suspended. */
const POLL_GAP_MS = 5000;

/** The daemon's end of one mod: orders go out as the reply to its open poll. */
export class ModLink {
  readonly #onGone: () => void;
  readonly #results = new Awaited<string>('Claude Code');
  #orders: Order[] = [];
  #poll?: ServerResponse;
  #timer?: NodeJS.Timeout;
  #count = 0;

  constructor(onGone: () => void) {
    this.#onGone = onGone;
    this.#after(POLL_GAP_MS, onGone);
  }

  /** Resolves once the mod has carried it out. */
  order(instruction: Instruction): Promise<void> {
    const now = Date.now();
    // With the time in it, a result meant for the daemon before a restart matches nothing here.
    const id = `${now}-${++this.#count}`;
    this.#orders.push({ ...instruction, id, deadline: now + limits.agentReplyMs });
    const result = this.#results.expect(id);
    this.#answerPoll();
    return result;
  }

  takeResults(results: Report['results']): void {
    for (const { id, error } of results) {
      if (error === undefined) this.#results.resolve(id);
      else this.#results.reject(id, new Error(error));
    }
  }

  holdPoll(response: ServerResponse): void {
    this.#poll = response;
    response.on('close', () => {
      if (this.#poll === response) this.#onGone();
    });
    this.#after(POLL_MS, () => this.#answerPoll());
    if (this.#orders.length > 0) this.#answerPoll();
  }

  close(): void {
    const poll = this.#poll;
    this.#poll = undefined;
    poll?.destroy();
    clearTimeout(this.#timer);
    this.#results.abandon();
  }

  #answerPoll(): void {
    const poll = this.#poll;
    if (!poll) return;
    this.#poll = undefined;
    poll.end(JSON.stringify(this.#orders));
    this.#orders = [];
    this.#after(POLL_GAP_MS, this.#onGone);
  }

  #after(milliseconds: number, run: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(run, milliseconds);
  }
}
