import { limits } from '../protocol/limits.ts';
import { Refusal } from './refusal.ts';

interface Rate {
  burst: number;
  everyMs: number;
}

/** A token bucket for each key, kept as the one time at which it will be full again. */
export class RateLimit {
  readonly #rate: Rate;
  readonly #fullAt = new Map<string, number>();

  constructor(rate: Rate) {
    this.#rate = rate;
  }

  allows(key: string): boolean {
    if (this.#waitMs(key, 1) > 0) return false;
    this.borrow(key, 1);
    return true;
  }

  demand(key: string, what: string): void {
    if (this.allows(key)) return;
    throw new Refusal(`Too many ${what}. Try again in ${Math.ceil(this.#waitMs(key, 1) / 1000)} s.`, 429);
  }

  /** Takes the tokens whether they are there or not, and returns how long to wait until they would have been. */
  borrow(key: string, count: number): number {
    const waitMs = this.#waitMs(key, count);
    this.#fullAt.set(key, this.#fullAfter(key, count));
    return waitMs;
  }

  forgetFull(): void {
    const now = Date.now();
    for (const [key, fullAt] of this.#fullAt) if (fullAt <= now) this.#fullAt.delete(key);
  }

  #fullAfter(key: string, count: number): number {
    return Math.max(this.#fullAt.get(key) ?? 0, Date.now()) + count * this.#rate.everyMs;
  }

  #waitMs(key: string, count: number): number {
    return Math.max(this.#fullAfter(key, count) - Date.now() - this.#rate.burst * this.#rate.everyMs, 0);
  }
}

export type Rates = Record<'request' | 'handshake' | 'pairing' | 'guess' | 'event' | 'app' | 'notice', RateLimit>;

export function newRates(): Rates {
  return {
    request: new RateLimit(limits.requestRate),
    handshake: new RateLimit(limits.handshakeRate),
    pairing: new RateLimit(limits.pairingRate),
    guess: new RateLimit(limits.guessRate),
    event: new RateLimit(limits.eventRate),
    app: new RateLimit(limits.appRate),
    notice: new RateLimit(limits.noticeRate),
  };
}
