import { capabilities } from '../protocol/bus.ts';
import { messageOf } from '../protocol/text.ts';
import { type Agent, type AgentContext, Refusal, type Runner } from './agent.ts';
import type { Board } from './board.ts';
import type { Cards } from './cards.ts';
import type { Ports } from './ports.ts';
import type { Settings } from './settings.ts';

/** The built-in hosts. Each one's terminals are watched for as long as the config consents. */
export class Hosts {
  readonly #agents: Map<string, Agent>;
  readonly #board: Board;
  readonly #cards: Cards;
  readonly #settings: Settings;
  readonly #ports: Ports;
  readonly #watches = new Map<string, () => void>();
  readonly #runners = new Map<string, Promise<Runner>>();
  #turn = Promise.resolve();

  constructor(agents: Agent[], board: Board, cards: Cards, settings: Settings, ports: Ports) {
    this.#agents = new Map(agents.map((agent) => [agent.id, agent]));
    this.#board = board;
    this.#cards = cards;
    this.#settings = settings;
    this.#ports = ports;
    // At once, and ahead of the doors: the bus announces the removals before the change that caused them.
    settings.changed.on(() => this.#dropDisabledSessions());
    for (const { id, name } of agents) {
      cards.set(id, {
        display_name: name,
        kind: 'native',
        state: 'connecting',
        diagnostic: 'Starting.',
        capabilities: capabilities({
          lifecycle_observation: true,
          approval_acceptance: true,
          approval_rejection: true,
          interrupt: true,
          reasoning_effort: true,
        }),
      });
    }
  }

  get(id: string): Agent | undefined {
    return this.#agents.get(id);
  }

  runner(id: string): Promise<Runner> {
    const agent = this.#agents.get(id);
    const runner = this.#runners.get(id) ?? agent?.runner?.(this.#context(agent));
    if (!runner) {
      const known = [...this.#agents.values()].filter((other) => other.runner).map((other) => other.id);
      throw new Refusal(`Flybridge cannot start "${id}". It can start: ${known.join(', ')}.`);
    }
    this.#runners.set(id, runner);
    return runner;
  }

  /** Connects or disconnects a host or a bus adapter. Disconnecting a host undoes its set-up. */
  async setConnected(id: string, connected: boolean): Promise<void> {
    const setup = await this.#agents.get(id)?.setup();
    if (connected) await setup?.install();
    await this.#settings.setEnabled(id, connected);
    if (!connected) await setup?.remove();
    await this.refresh(id);
  }

  /** A host that is enabled and yet not connected is watched afresh, which brings its card up to date. */
  refresh(id: string): Promise<void> {
    return this.follow(this.#cards.get(id)?.state === 'connected' ? undefined : id);
  }

  /** Brings what is watched into line with the config. */
  follow(restartId?: string): Promise<void> {
    this.#turn = this.#turn.then(async () => {
      for (const agent of this.#agents.values()) {
        const enabled = this.#settings.isEnabled(agent.id);
        if (!enabled || agent.id === restartId) this.#unwatch(agent.id);
        if (enabled && !this.#watches.has(agent.id)) await this.#watch(agent);
      }
      this.#dropDisabledSessions();
    });
    return this.#turn;
  }

  async close(): Promise<void> {
    await this.#turn;
    for (const id of this.#watches.keys()) this.#unwatch(id);
    await Promise.allSettled([...this.#runners.values()].map(async (runner) => (await runner).close()));
  }

  #dropDisabledSessions(): void {
    for (const session of this.#board.sessions.values()) {
      const { origin, agent } = session.identity;
      if (origin !== 'started' && !this.#settings.isEnabled(agent)) this.#board.remove(session);
    }
  }

  async #watch(agent: Agent): Promise<void> {
    try {
      this.#watches.set(agent.id, await agent.watch(this.#context(agent)));
    } catch (error) {
      this.#ports.warn(`${agent.name}: ${messageOf(error)}`);
      this.#cards.set(agent.id, { state: 'error', diagnostic: messageOf(error) });
    }
  }

  #unwatch(id: string): void {
    this.#watches.get(id)?.();
    this.#watches.delete(id);
  }

  #context(agent: Agent): AgentContext {
    return {
      open: (identity, controls) => this.#board.open(identity, controls),
      originOf: (id) => this.#board.sessions.get(id)?.identity.origin,
      setCard: (card) => this.#cards.set(agent.id, card),
      config: () => this.#settings.config,
      warn: (message) => this.#ports.warn(`${agent.name}: ${message}`),
    };
  }
}
