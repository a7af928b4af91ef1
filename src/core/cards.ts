import { type AdapterCard, capabilities } from '../protocol/bus.ts';
import { limits } from '../protocol/limits.ts';
import type { Settings } from './settings.ts';
import { Signal } from './signal.ts';

/** One card for each host and bus adapter: what it can do, and how it is doing. */
export class Cards {
  readonly changed = new Signal();
  readonly #settings: Settings;
  readonly #cards = new Map<string, AdapterCard>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get(id: string): AdapterCard | undefined {
    return this.#cards.get(id);
  }

  hasRoomFor(id: string): boolean {
    return this.#cards.has(id) || this.#cards.size < limits.adapters;
  }

  set(id: string, changes: Partial<AdapterCard>): void {
    const before = this.#cards.get(id);
    const card = { ...(before ?? blankCard(id)), ...changes };
    this.#cards.set(id, card);
    if (JSON.stringify(before) !== JSON.stringify(card)) this.changed.emit();
  }

  /** Sorted by id. An adapter that the config names has a card before it has ever connected. */
  list(): AdapterCard[] {
    const ids = new Set([...this.#cards.keys(), ...Object.keys(this.#settings.config.adapters)]);
    return [...ids].sort().map((id) => {
      const card = this.#cards.get(id) ?? blankCard(id);
      if (this.#settings.isEnabled(id)) return card;
      const diagnostic =
        card.kind === 'native' ? `Its terminals are not shown. Connect it with: flybridge setup ${id}` : 'Turned off.';
      return { ...card, state: 'disabled', diagnostic };
    });
  }
}

function blankCard(id: string): AdapterCard {
  return {
    id,
    display_name: id,
    kind: 'community',
    state: 'needs_setup',
    capabilities: capabilities({}),
    diagnostic: 'Waiting for it to connect.',
  };
}
