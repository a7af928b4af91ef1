/** Runs `work` one at a time. Calls made during a run share the next, so each resolves after a run that began later. */
export function coalesced(work: () => Promise<void>, failed: (error: unknown) => void): () => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  let nextIsPlanned = false;
  return () => {
    if (nextIsPlanned) return last;
    nextIsPlanned = true;
    last = last.then(() => {
      nextIsPlanned = false;
      return work().catch(failed);
    });
    return last;
  };
}

/** One timer, for the earliest of the times that it is given. */
export class Alarm {
  readonly #ring: () => void;
  #at = Number.POSITIVE_INFINITY;
  #timer?: NodeJS.Timeout;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  ringBy(time: number): void {
    if (time >= this.#at) return;
    clearTimeout(this.#timer);
    this.#at = time;
    this.#timer = setTimeout(
      () => {
        this.#at = Number.POSITIVE_INFINITY;
        this.#ring();
      },
      Math.max(time - Date.now(), 0),
    );
  }

  /** For good. */
  stop(): void {
    clearTimeout(this.#timer);
    this.#at = Number.NEGATIVE_INFINITY;
  }
}
