import type { Core } from '../core/core.ts';
import type { BusMessage, Hello } from '../protocol/bus.ts';
import { limits } from '../protocol/limits.ts';
import type { Peer } from './peer.ts';
import type { PublishedSessions, Source } from './published.ts';

export interface Role {
  handle(message: BusMessage): void;
  close(): void;
}

/** Connections in the adapter role, and the cards that stand for them. */
export class Adapters {
  readonly #core: Core;
  readonly #published: PublishedSessions;
  readonly #connected = new Set<Source>();

  constructor(core: Core, published: PublishedSessions) {
    this.#core = core;
    this.#published = published;
  }

  /** A disabled adapter stays connected and is ignored, so enabling it takes effect with its next status. */
  greet(peer: Peer, hello: Hello): Role | undefined {
    const { cards, settings, hosts, ports } = this.#core;
    const adapterId = hello.adapter;
    const refuse = (message: string): void =>
      peer.send({ type: 'adapter_operation', adapter_id: adapterId, ok: false, message });
    if (!cards.hasRoomFor(adapterId)) {
      refuse(`There are already ${limits.adapters} adapters.`);
      return undefined;
    }
    if (!settings.isEnabled(adapterId))
      refuse(`${adapterId} is turned off. Its sessions are ignored until it is enabled.`);

    const source: Source = { adapterId, capabilities: hello.capabilities, peer, sessions: new Set() };
    this.#connected.add(source);
    const ownsCard = hosts.get(adapterId) === undefined;
    if (ownsCard) {
      cards.set(adapterId, {
        state: 'connected',
        diagnostic: 'Connected.',
        capabilities: hello.capabilities,
        version: hello.adapter_version ?? undefined,
        last_activity_ms: ports.clock.now(),
      });
    }

    return {
      handle: (message) => {
        if (!settings.isEnabled(adapterId)) return;
        if (message.type === 'bye') this.#published.end(message.session_id, adapterId);
        if (message.type !== 'status') return;
        const objection = this.#published.publish(message.session, source);
        if (objection) ports.warn(`Bus: ignored a status from ${adapterId}: ${objection}`);
      },
      close: () => {
        this.#connected.delete(source);
        if (ownsCard && !this.isConnected(adapterId)) {
          cards.set(adapterId, {
            state: 'needs_setup',
            diagnostic: 'Disconnected.',
            last_activity_ms: ports.clock.now(),
          });
        }
        for (const session of source.sessions) session.end();
      },
    };
  }

  isConnected(adapterId: string): boolean {
    return [...this.#connected].some((source) => source.adapterId === adapterId);
  }
}
