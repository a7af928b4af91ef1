import type { Core } from '../core/core.ts';
import type { BusEvent, BusSession, BusSnapshot } from '../protocol/bus.ts';
import { busSession } from '../protocol/views.ts';
import { type Peer, wellFormed } from './peer.ts';

const json = JSON.stringify;

/** By hand, because encoding the object was the largest cost of a status after parsing it. */
function encodeUpsert({ id, app, title, state, updated_at_ms: at, focus_uri: uri }: BusSession): string {
  const names = `"id":${json(id)},"app":${json(app)},"title":${json(title)}`;
  const rest = `"state":"${state}","updated_at_ms":${at},"focus_uri":${uri === null ? null : json(uri)}`;
  return `{"kind":"session_upserted","session":{${names},${rest}}}`;
}

/** Turns what happens in the core into bus events. Each is encoded once, and a burst goes out as one write. */
export class Events {
  readonly #core: Core;
  readonly #listeners = new Set<Peer>();
  #unsent = '';

  constructor(core: Core) {
    this.#core = core;
    const { board, deck, cards, settings } = core;
    const adapters = (): void => this.#emit(() => ({ kind: 'adapters_changed', adapters: cards.list() }));
    board.published.on((session) => this.#emit(() => encodeUpsert(busSession(session))));
    board.removed.on(({ id }) => this.#emit(() => ({ kind: 'session_removed', session_id: id })));
    deck.focusChanged.on((id) => this.#emit(() => ({ kind: 'focus_changed', session_id: id })));
    deck.frameChanged.on((frame) =>
      this.#emit(() => ({
        kind: 'agent_keys_changed',
        session_ids: frame.keys.map((key) => key.session_id),
        led_frame: frame,
      })),
    );
    cards.changed.on(adapters);
    let consent = JSON.stringify(settings.config.adapters);
    settings.changed.on(() => {
      this.#emit(() => ({ kind: 'config_changed', config: settings.busConfig() }));
      const before = consent;
      consent = JSON.stringify(settings.config.adapters);
      if (consent !== before) adapters();
    });
  }

  add(peer: Peer): void {
    this.flush();
    this.#listeners.add(peer);
  }

  remove(peer: Peer): void {
    this.#listeners.delete(peer);
  }

  /** Sends all that has happened so far, so that a reply follows the events that it caused. */
  flush(): void {
    this.#core.deck.frame();
    if (this.#unsent === '') return;
    const bytes = Buffer.from(wellFormed(this.#unsent));
    this.#unsent = '';
    for (const peer of this.#listeners) peer.write(bytes);
  }

  snapshot(): BusSnapshot {
    const { board, deck, cards, settings } = this.#core;
    const frame = deck.frame();
    return {
      sessions: [...board.sessions.values()].sort((a, b) => b.updatedAt - a.updatedAt).map(busSession),
      focused_session_id: deck.focusedId,
      agent_key_session_ids: frame.keys.map((key) => key.session_id),
      agent_key_led_frame: frame,
      device_connected: false,
      // The protocol's name for "no pad".
      device_name: 'mock',
      config: settings.busConfig(),
      adapters: cards.list(),
    };
  }

  #emit(describe: () => BusEvent | string): void {
    if (this.#listeners.size === 0) return;
    if (this.#unsent === '') process.nextTick(() => this.flush());
    const event = describe();
    this.#unsent += `{"type":"event","event":${typeof event === 'string' ? event : json(event)}}\n`;
  }
}
