import type { ClientMessage, CommandInput, Pages, QueryInput, ServerMessage } from './app.ts';
import type { MachineView, Outcome, RequestView, SentCommand, SessionView } from './views.ts';

/** A machine's state as last heard. The maps are updated in place. */
export interface Mirror {
  machine: MachineView;
  sessions: Map<string, SessionView>;
  /** Oldest first. */
  requests: Map<string, RequestView>;
  /** By key, oldest first. Empty except through a gateway. */
  commands: Map<string, SentCommand>;
}

type Reply = Extract<ServerMessage, { type: 'outcome' | 'page' | 'error' }>;

/** The client's half of the app protocol over one connection, whatever carries it. */
export class AppClient {
  readonly #send: (message: ClientMessage) => void;
  readonly #waiting = new Map<number, (reply: Reply | undefined) => void>();
  #nextId = 1;
  #number = 0;
  #closed = false;
  #mirror?: Mirror;
  #onChange?: (mirror: Mirror) => void;

  constructor(send: (message: ClientMessage) => void) {
    this.#send = send;
  }

  subscribe(onChange: (mirror: Mirror) => void): void {
    this.#onChange = onChange;
    this.#send({ type: 'subscribe' });
  }

  async command(command: CommandInput, key?: string): Promise<Outcome> {
    if (this.#closed) return { status: 'failed', message: 'Not connected to Flybridge, so nothing was sent.' };
    const reply = await this.#ask((id) => ({ type: 'command', id, key, command }));
    if (reply?.type === 'outcome') return reply.outcome;
    if (reply?.type === 'error') return { status: 'failed', message: reply.message };
    return { status: 'unknown', message: 'The connection to Flybridge was lost before it answered. Check the log.' };
  }

  async fetch<Q extends QueryInput>(query: Q): Promise<Pages[Q['type']]> {
    const reply = this.#closed ? undefined : await this.#ask((id) => ({ type: 'fetch', id, query }));
    if (reply?.type === 'page') return reply.page as Pages[Q['type']];
    throw new Error(reply?.type === 'error' ? reply.message : 'The connection to Flybridge was lost.');
  }

  async wholeDetail(request: RequestView): Promise<string> {
    let detail = request.detail;
    while (detail.length < request.detailLength) {
      const piece = await this.fetch({ type: 'detail', requestId: request.id, offset: detail.length });
      if (piece === '') throw new Error('The request changed while it was being read.');
      detail += piece;
    }
    return detail;
  }

  receive(message: ServerMessage): void {
    if (message.type === 'snapshot') {
      const { machine, sessions, requests, commands = [] } = message.snapshot;
      const byKey = new Map(commands.map((command) => [command.key, command]));
      this.#update(message.number, { machine, sessions: byId(sessions), requests: byId(requests), commands: byKey });
    } else if (message.type === 'changes') {
      this.#apply(message);
    } else if (message.id !== undefined) {
      this.#waiting.get(message.id)?.(message);
      this.#waiting.delete(message.id);
    }
  }

  /** Call when the connection ends. */
  close(): void {
    this.#closed = true;
    for (const settle of this.#waiting.values()) settle(undefined);
    this.#waiting.clear();
  }

  #ask(message: (id: number) => ClientMessage): Promise<Reply | undefined> {
    const id = this.#nextId++;
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      this.#send(message(id));
    });
  }

  #apply({ number, changes }: Extract<ServerMessage, { type: 'changes' }>): void {
    const mirror = this.#mirror;
    if (!mirror) return;
    if (number !== this.#number + 1) {
      this.#mirror = undefined;
      this.#send({ type: 'subscribe' });
      return;
    }
    for (const id of changes.removedSessions) mirror.sessions.delete(id);
    for (const id of changes.removedRequests) mirror.requests.delete(id);
    for (const session of changes.sessions) mirror.sessions.set(session.id, session);
    for (const request of changes.requests) mirror.requests.set(request.id, request);
    for (const command of changes.commands ?? []) mirror.commands.set(command.key, command);
    this.#update(number, { ...mirror, machine: changes.machine ?? mirror.machine });
  }

  #update(number: number, mirror: Mirror): void {
    this.#number = number;
    this.#mirror = mirror;
    this.#onChange?.(mirror);
  }
}

function byId<T extends { id: string }>(records: T[]): Map<string, T> {
  return new Map(records.map((record) => [record.id, record]));
}
