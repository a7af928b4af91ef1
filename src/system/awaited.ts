import { NoEvidence } from '../core/agent.ts';
import { limits } from '../protocol/limits.ts';

/** Commands in flight, each waiting for the sign that an agent has taken it. */
export class Awaited<Key, Value = void> {
  readonly #waiting = new Map<
    Key,
    { resolve(value: Value): void; reject(error: Error): void; promise: Promise<Value> }
  >();
  readonly #who: string;

  constructor(who: string) {
    this.#who = who;
  }

  has(key: Key): boolean {
    return this.#waiting.has(key);
  }

  /** Rejects with `NoEvidence` if nothing comes in time. Call before sending. */
  expect(key: Key, milliseconds: number = limits.agentReplyMs): Promise<Value> {
    const existing = this.#waiting.get(key);
    if (existing) return existing.promise;
    let settle!: { resolve(value: Value): void; reject(error: Error): void };
    const timer = setTimeout(() => {
      this.reject(key, new NoEvidence(`${this.#who} has not confirmed this. It may or may not have taken effect.`));
    }, milliseconds).unref();
    const promise = new Promise<Value>((resolve, reject) => {
      settle = { resolve, reject };
    }).finally(() => clearTimeout(timer));
    // The caller may be held up by an earlier step, and fail there, before it ever waits on this.
    promise.catch(() => {});
    this.#waiting.set(key, { ...settle, promise });
    return promise;
  }

  resolve(key: Key, value: Value): void {
    this.#waiting.get(key)?.resolve(value);
    this.#waiting.delete(key);
  }

  reject(key: Key, error: Error): void {
    this.#waiting.get(key)?.reject(error);
    this.#waiting.delete(key);
  }

  /** Call when the agent has gone. */
  abandon(error: Error = new NoEvidence(`${this.#who} went away before it confirmed this.`)): void {
    for (const key of [...this.#waiting.keys()]) this.reject(key, error);
  }
}
