import type { ConfigFile } from '../protocol/config.ts';
import type { Agent } from './agent.ts';
import { Board } from './board.ts';
import { Cards } from './cards.ts';
import { Deck } from './deck.ts';
import { Hosts } from './hosts.ts';
import { Journal } from './journal.ts';
import { Messenger } from './messenger.ts';
import type { Ports } from './ports.ts';
import { Projects } from './projects.ts';
import { Settings } from './settings.ts';
import { StartedSessions } from './started.ts';
import { Starter } from './starter.ts';

/** What every door opens into. */
export class Core {
  readonly ports: Ports;
  readonly journal: Journal;
  readonly settings: Settings;
  readonly projects: Projects;
  readonly board: Board;
  readonly cards: Cards;
  readonly deck: Deck;
  readonly hosts: Hosts;
  readonly started: StartedSessions;
  readonly starter: Starter;
  readonly messenger: Messenger;

  constructor(ports: Ports, agents: Agent[], lastGoodConfig: ConfigFile = {}) {
    this.ports = ports;
    this.journal = new Journal(ports);
    this.settings = new Settings(ports, lastGoodConfig);
    this.projects = new Projects(ports);
    this.board = new Board(ports, this.journal, this.projects);
    this.cards = new Cards(this.settings);
    this.deck = new Deck(this.board, this.settings, ports.clock);
    this.hosts = new Hosts(agents, this.board, this.cards, this.settings, ports);
    this.started = new StartedSessions(this.board, this.hosts, ports);
    this.starter = new Starter(this);
    this.messenger = new Messenger(this);
  }

  /** Call once the doors listen: they then hear of a cause before its effect on the focus, as the bus requires. */
  async start(): Promise<void> {
    const { board, deck, settings, hosts } = this;
    board.published.on((session) => deck.update(session));
    board.removed.on((session) => deck.update(session));
    board.requestRaised.on(() => deck.releaseSelection());
    await settings.reload();
    deck.resolve();
    settings.changed.on(() => {
      deck.resolve();
      void hosts.follow();
    });
    await this.started.restore();
    await hosts.follow();
  }

  async close(): Promise<void> {
    this.messenger.close();
    this.started.close();
    this.starter.close();
    await this.hosts.close();
  }
}
