/** Lower sorts first, element by element. Undefined keeps an item out of the ranking. */
export type Rank = readonly number[];

interface Entry<T> {
  item: T;
  rank: Rank;
}

function compare(a: Rank, b: Rank): number {
  for (let at = 0; at < a.length; at++) {
    const difference = (a[at] ?? 0) - (b[at] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

/** The best few of many items. An update costs the same however many there are, unless a leader falls back or leaves. */
export class Leaders<T extends { id: string }> {
  readonly #size: number;
  readonly #all: ReadonlyMap<string, T>;
  readonly #rankOf: (item: T) => Rank | undefined;
  /** Undefined until the next full count. */
  #entries?: Entry<T>[];

  constructor(size: number, all: ReadonlyMap<string, T>, rankOf: (item: T) => Rank | undefined) {
    this.#size = size;
    this.#all = all;
    this.#rankOf = rankOf;
  }

  /** Best first. */
  get items(): T[] {
    if (!this.#entries) {
      this.#entries = [];
      for (const item of this.#all.values()) this.#offer(this.#entries, item, this.#rankOf(item));
    }
    return this.#entries.map(({ item }) => item);
  }

  update(item: T): void {
    const entries = this.#entries;
    if (!entries) return;
    const rank = this.#all.get(item.id) === item ? this.#rankOf(item) : undefined;
    const at = entries.findIndex((entry) => entry.item.id === item.id);
    const last = entries.at(-1);
    if (at >= 0 && last) {
      // Below the last leader, some item that is not kept here may be better.
      if (entries.length === this.#size && (!rank || this.#before(last, { item, rank }))) {
        this.#entries = undefined;
        return;
      }
      entries.splice(at, 1);
    }
    this.#offer(entries, item, rank);
  }

  #offer(entries: Entry<T>[], item: T, rank: Rank | undefined): void {
    if (!rank) return;
    const entry = { item, rank };
    const at = entries.findLastIndex((other) => this.#before(other, entry)) + 1;
    if (at >= this.#size) return;
    entries.splice(at, 0, entry);
    if (entries.length > this.#size) entries.pop();
  }

  #before(a: Entry<T>, b: Entry<T>): boolean {
    const order = compare(a.rank, b.rank);
    return order === 0 ? a.item.id < b.item.id : order < 0;
  }
}
