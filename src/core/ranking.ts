/** Items are ranked within their group. Lower ranks are better, element by element, and ids break ties. */
export interface Standing {
  group: string;
  rank: readonly number[];
}

interface Entry<T> extends Standing {
  item: T;
}

/** Many items, kept in order as they change, so that neither an update nor a look at the best reads them all. */
export class Ranking<T extends { id: string }> {
  readonly #all: ReadonlyMap<string, T>;
  readonly #standingOf: (item: T) => Standing;
  readonly #entries = new Map<string, Entry<T>>();
  /** Best last, since that is where an item that has just changed usually belongs. */
  readonly #groups = new Map<string, Entry<T>[]>();

  constructor(all: ReadonlyMap<string, T>, standingOf: (item: T) => Standing) {
    this.#all = all;
    this.#standingOf = standingOf;
    for (const item of all.values()) this.update(item);
  }

  /** Best first. */
  best(count: number, group = ''): T[] {
    return (this.#groups.get(group) ?? [])
      .slice(-count)
      .map(({ item }) => item)
      .reverse();
  }

  /** Call when an item has joined, changed or left. */
  update(item: T): void {
    const before = this.#entries.get(item.id);
    if (before) this.#remove(before);
    if (this.#all.get(item.id) === item) this.#insert(item);
    else this.#entries.delete(item.id);
  }

  #insert(item: T): void {
    const { group, rank } = this.#standingOf(item);
    const entry = { item, group, rank };
    this.#entries.set(item.id, entry);
    const entries = this.#groups.get(group);
    if (!entries) this.#groups.set(group, [entry]);
    else if (beats(entry, entries.at(-1))) entries.push(entry);
    else entries.splice(placeOf(entry, entries), 0, entry);
  }

  #remove(entry: Entry<T>): void {
    const entries = this.#groups.get(entry.group) ?? [];
    if (entries[0] === entry) entries.shift();
    else entries.splice(placeOf(entry, entries), 1);
    if (entries.length === 0) this.#groups.delete(entry.group);
  }
}

type Ranked = Entry<{ id: string }>;

function beats(a: Ranked, b: Ranked | undefined): boolean {
  if (!b) return true;
  for (let at = 0; at < a.rank.length; at++) {
    const difference = (a.rank[at] ?? 0) - (b.rank[at] ?? 0);
    if (difference !== 0) return difference < 0;
  }
  return a.item.id < b.item.id;
}

function placeOf(entry: Ranked, entries: Ranked[]): number {
  let low = 0;
  let high = entries.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (beats(entry, entries[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
