import * as v from 'valibot';
import { type Changes, ClientMessage, type Pages, type Query, type ServerMessage } from '../protocol/app.ts';
import { describeIssue } from '../protocol/issues.ts';
import { parseJson } from '../protocol/json.ts';
import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import type { LinkView, MachineView } from '../protocol/views.ts';
import { execute } from './commands.ts';
import type { Core } from './core.ts';
import type { Caller } from './ports.ts';
import { requestView } from './request.ts';

/** Changes within this time of the last batch go out together. */
const BATCH_MS = 25;

export interface Machine extends Pick<MachineView, 'name' | 'version' | 'pid' | 'deskUrl' | 'demo'> {
  signInLink(): string;
}

export interface AppConnection {
  receive(json: string): void;
  /** Resolves once everything received so far has had its reply. */
  drained(): Promise<unknown>;
  close(): void;
}

type Received = v.InferOutput<typeof ClientMessage>;
type Send = (json: string) => void;

/** Serves the app protocol, for every door that carries it. */
export class AppServer {
  readonly #core: Core;
  readonly #machine: Machine;
  readonly #subscribers = new Set<Send>();
  readonly #dirty = { machine: false, sessions: new Set<string>(), requests: new Set<string>() };
  #link: LinkView = { state: 'unpaired' };
  #number = 0;
  #flushedAt = 0;
  #cancelFlush?: () => void;

  constructor(core: Core, machine: Machine) {
    this.#core = core;
    this.#machine = machine;
    const { board, cards, settings, projects } = core;
    const markIn = (ids: Set<string>) => (record: { id: string }) => {
      if (this.#flushSoon()) ids.add(record.id);
    };
    board.changed.on(markIn(this.#dirty.sessions));
    board.removed.on(markIn(this.#dirty.sessions));
    board.requestChanged.on(markIn(this.#dirty.requests));
    for (const signal of [cards.changed, settings.changed, settings.problemChanged, projects.changed]) {
      signal.on(() => this.#machineChanged());
    }
  }

  showLink(link: LinkView): void {
    this.#link = link;
    this.#machineChanged();
  }

  connect(caller: Caller, send: Send): AppConnection {
    const reply = (message: ServerMessage): void => {
      // First, so that a client never hears an outcome before the state that it brought about.
      this.#flush();
      send(JSON.stringify(message));
    };
    const unanswered = new Set<Promise<void>>();
    const replyLater = (id: number, work: () => Promise<ServerMessage>): void => {
      if (unanswered.size >= limits.commandsInFlight) throw new Error('Too many commands are under way. Try again.');
      const replied: Promise<void> = work()
        .catch((error): ServerMessage => ({ type: 'error', id, message: messageOf(error) }))
        .then(reply)
        .finally(() => unanswered.delete(replied));
      unanswered.add(replied);
    };
    const serve = (message: Exclude<Received, { type: 'subscribe' }>): void => {
      const { id } = message;
      if (message.type === 'command') {
        replyLater(id, async () => ({
          type: 'outcome',
          id,
          outcome: await execute(this.#core, message.command, caller),
        }));
      } else if (message.query.type === 'setup') {
        const { host } = message.query;
        replyLater(id, async () => ({ type: 'page', id, page: await this.#setupPlan(host) }));
      } else {
        // Sent at once, so that a client that asks and never reads is cut off before its pages pile up.
        reply({ type: 'page', id, page: this.#fetch(message.query) });
      }
    };
    return {
      receive: (json) => {
        const message = parse(json, reply);
        if (message?.type === 'subscribe') {
          this.#flush();
          reply(this.#snapshot());
          this.#subscribers.add(send);
        } else if (message) {
          try {
            serve(message);
          } catch (error) {
            reply({ type: 'error', id: message.id, message: messageOf(error) });
          }
        }
      },
      drained: () => Promise.all(unanswered),
      close: () => this.#subscribers.delete(send),
    };
  }

  async #setupPlan(host: string): Promise<Pages['setup']> {
    const setup = await this.#core.hosts.get(host)?.setup();
    return setup?.plan() ?? { installed: true, connect: [], disconnect: [] };
  }

  #fetch(query: Exclude<Query, { type: 'setup' }>): Pages[keyof Pages] {
    const { board, ports } = this.#core;
    switch (query.type) {
      case 'activity':
        return board.sessions.get(query.sessionId)?.activity.filter(({ number }) => number > query.after) ?? [];
      case 'detail': {
        const request = board.requests.get(query.requestId);
        if (!request) throw new Error('That request no longer waits.');
        return request.detail.slice(query.offset, query.offset + limits.detailPageChars);
      }
      case 'log':
        return ports.store.readLog(query);
      case 'sign_in_link':
        return this.#machine.signInLink();
    }
  }

  #snapshot(): ServerMessage {
    const { board } = this.#core;
    const sessions = [...board.sessions.values()].map((session) => {
      // Nothing reports a checkout made while a session sits idle.
      board.locate(session);
      return session.view();
    });
    const requests = [...board.requests.values()].sort((a, b) => a.createdAt - b.createdAt).map(requestView);
    return { type: 'snapshot', number: this.#number, snapshot: { machine: this.#machineView(), sessions, requests } };
  }

  #machineView(): MachineView {
    const { cards, hosts, settings, ports, projects } = this.#core;
    const { name, version, pid, deskUrl, demo } = this.#machine;
    return {
      name,
      version,
      pid,
      deskUrl,
      demo,
      home: ports.paths.home,
      appearance: settings.config.appearance,
      hosts: cards.list().map((card) => ({ ...card, startable: hosts.get(card.id)?.runner !== undefined })),
      projects: projects.list(),
      link: this.#link,
      problems: settings.problem ? [settings.problem] : [],
    };
  }

  #machineChanged(): void {
    if (this.#flushSoon()) this.#dirty.machine = true;
  }

  /** Returns whether anyone is listening. */
  #flushSoon(): boolean {
    if (this.#subscribers.size === 0) return false;
    if (!this.#cancelFlush) {
      const { clock } = this.#core.ports;
      const wait = Math.min(Math.max(this.#flushedAt + BATCH_MS - clock.now(), 0), BATCH_MS);
      this.#cancelFlush = clock.after(wait, () => this.#flush());
    }
    return true;
  }

  #flush(): void {
    if (!this.#cancelFlush) return;
    this.#cancelFlush();
    this.#cancelFlush = undefined;
    const { board, ports } = this.#core;
    const dirty = this.#dirty;
    const changes: Changes = { sessions: [], requests: [], removedSessions: [], removedRequests: [] };
    if (dirty.machine) changes.machine = this.#machineView();
    for (const id of dirty.sessions) {
      const session = board.sessions.get(id);
      if (session) changes.sessions.push(session.view());
      else changes.removedSessions.push(id);
    }
    for (const id of dirty.requests) {
      const request = board.requests.get(id);
      if (request) changes.requests.push(requestView(request));
      else changes.removedRequests.push(id);
    }
    dirty.machine = false;
    dirty.sessions.clear();
    dirty.requests.clear();
    this.#flushedAt = ports.clock.now();
    const json = JSON.stringify({ type: 'changes', number: ++this.#number, changes } satisfies ServerMessage);
    for (const send of this.#subscribers) send(json);
  }
}

function parse(json: string, reply: (message: ServerMessage) => void): Received | undefined {
  const input = parseJson(json);
  const result = v.safeParse(ClientMessage, input, { abortEarly: true });
  if (result.success) return result.output;
  const id = v.is(v.object({ id: v.number() }), input) ? input.id : undefined;
  reply({ type: 'error', id, message: describeIssue(result.issues).replace(/^(command|query)\./, '') });
  return undefined;
}
