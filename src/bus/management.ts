import { execute } from '../core/commands.ts';
import type { Core } from '../core/core.ts';
import type { Caller } from '../core/ports.ts';
import { type BusMessage, type BusReply, capabilities } from '../protocol/bus.ts';
import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import type { Adapters } from './adapters.ts';
import type { PublishedSessions } from './published.ts';

type Of<Type extends BusMessage['type']> = Extract<BusMessage, { type: Type }>;

const OPERATIONS = [
  'set_config',
  'set_adapter_enabled',
  'pair_adapter',
  'forget_adapter',
  'ingest_lifecycle',
  'activate_agent_key',
] as const;
export type Operation = Of<(typeof OPERATIONS)[number]>;

export function isOperation(message: BusMessage): message is Operation {
  return (OPERATIONS as readonly string[]).includes(message.type);
}

function result(operation: Exclude<Operation, { type: 'set_config' }>, ok: boolean, message: string): BusReply {
  const adapterId = operation.type === 'activate_agent_key' ? 'device' : operation.adapter_id;
  return { type: 'adapter_operation', adapter_id: adapterId, ok, message };
}

export function refusal(operation: Operation, message: string): BusReply {
  return operation.type === 'set_config' ? { type: 'config_error', message } : result(operation, false, message);
}

/** What a UI can change. Every operation gets exactly one reply. */
export class Management {
  readonly #core: Core;
  readonly #published: PublishedSessions;
  readonly #adapters: Adapters;

  constructor(core: Core, published: PublishedSessions, adapters: Adapters) {
    this.#core = core;
    this.#published = published;
    this.#adapters = adapters;
  }

  async perform(operation: Operation, caller: Caller): Promise<BusReply> {
    const { settings, hosts } = this.#core;
    try {
      if (operation.type !== 'set_config') return result(operation, true, await this.#act(operation, caller));
      await settings.update(operation.config);
      await hosts.follow();
      return { type: 'config', config: settings.busConfig() };
    } catch (error) {
      return refusal(operation, messageOf(error));
    }
  }

  async #act(operation: Exclude<Operation, { type: 'set_config' }>, caller: Caller): Promise<string> {
    const run = async (command: Parameters<typeof execute>[1]): Promise<string> => {
      const { status, message } = await execute(this.#core, command, caller);
      if (status !== 'done') throw new Error(message);
      return message;
    };
    switch (operation.type) {
      case 'set_adapter_enabled':
        return run({ type: 'connect', host: operation.adapter_id, connected: operation.enabled });
      case 'forget_adapter':
        return run({ type: 'connect', host: operation.adapter_id, connected: false });
      case 'pair_adapter':
        throw new Error(`Flybridge does not pair with ${operation.adapter_id}.`);
      case 'ingest_lifecycle':
        return this.#ingest(operation);
      case 'activate_agent_key': {
        const session = this.#core.deck.press(operation.index);
        if (!session) throw new Error(`Agent Key ${operation.index} has no session.`);
        if (operation.open) return run({ type: 'open', sessionId: session.id });
        return this.#core.deck.focusedId === session.id ? 'Selected.' : 'The pinned session keeps the focus.';
      }
    }
  }

  #ingest({ adapter_id: id, session, ttl_ms: ttl }: Of<'ingest_lifecycle'>): string {
    const { settings, cards, deck, hosts, ports } = this.#core;
    if (!settings.isEnabled(id)) throw new Error(`${id} is turned off.`);
    if (!cards.hasRoomFor(id)) throw new Error(`There are already ${limits.adapters} adapters.`);
    if (!session.id.startsWith(`${id}:`) || session.id.length === id.length + 1) {
      throw new Error(`The session id must be "${id}:" followed by the host's own id.`);
    }
    const objection = this.#published.lease(session, id, ttl ?? limits.leaseMs.usual);
    if (objection) throw new Error(objection);
    if (!hosts.get(id) && !this.#adapters.isConnected(id)) {
      // The keys are announced before the card.
      deck.frame();
      cards.set(id, {
        state: 'limited',
        diagnostic: 'Reports state through hooks. It takes no commands.',
        capabilities: capabilities({ lifecycle_observation: true }),
        last_activity_ms: ports.clock.now(),
      });
    }
    return 'Recorded.';
  }
}
