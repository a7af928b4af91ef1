import { limits } from '../protocol/limits.ts';
import { clip, messageOf } from '../protocol/text.ts';
import { isMidTurn } from '../protocol/views.ts';
import type { AgentEvent, Ask, Controls, Facts, SessionHandle, SessionIdentity } from './agent.ts';
import type { Journal } from './journal.ts';
import type { Ports } from './ports.ts';
import type { Projects } from './projects.ts';
import type { Request } from './request.ts';
import { RequestMaker } from './request-maker.ts';
import { Session } from './session.ts';
import { Signal } from './signal.ts';

const TERMINAL_RESOLUTIONS = { allow: 'allowed', deny: 'denied', answer: undefined } as const;

/** The one table of sessions and the one queue of requests. Agents write to it, and every door reads it. */
export class Board {
  readonly sessions = new Map<string, Session>();
  /** Oldest first. */
  readonly requests = new Map<string, Request>();

  /** The record that the bus carries has been published anew. */
  readonly published = new Signal<Session>();
  /** Anything about the session has changed. Follows each `published`. */
  readonly changed = new Signal<Session>();
  readonly added = new Signal<Session>();
  readonly removed = new Signal<Session>();
  readonly requestRaised = new Signal<Request>();
  /** Raised, changed, or gone from `requests`. */
  readonly requestChanged = new Signal<Request>();
  /** An answer has had its outcome. The agent may have ended the request before that. */
  readonly answerEnded = new Signal<Request>();

  readonly maker: RequestMaker;
  readonly #ports: Ports;
  readonly #journal: Journal;
  readonly #projects: Projects;
  readonly #seen: Map<string, number>;

  constructor(ports: Ports, journal: Journal, projects: Projects) {
    this.#projects = projects;
    projects.changed.on(() => {
      for (const session of this.sessions.values()) {
        this.locate(session);
        this.changed.emit(session);
      }
    });
    this.maker = new RequestMaker(ports);
    this.#ports = ports;
    this.#journal = journal;
    this.#seen = ports.store.seenMarks();
  }

  /** The session joins the table with its first `state`, in place of any other with its id. */
  open(identity: SessionIdentity, controls: Controls): SessionHandle {
    const session = new Session(identity, controls);
    let joined = false;
    const report = this.maker.whenReady((event) => {
      if (!joined && event.type === 'state') {
        joined = true;
        this.#join(session);
      }
      if (this.holds(session)) this.#apply(session, event);
    });
    return {
      report,
      setControls: (next) => {
        session.controls = next;
        this.touch(session);
      },
      setStartMode: (startMode) => {
        session.identity = { ...session.identity, startMode };
        this.touch(session);
      },
    };
  }

  holds(session: Session): boolean {
    return this.sessions.get(session.id) === session;
  }

  touch(session: Session): void {
    if (this.holds(session)) this.changed.emit(session);
  }

  remove(session: Session): void {
    if (!this.holds(session)) return;
    this.sessions.delete(session.id);
    this.#release(session);
    this.removed.emit(session);
  }

  markSeen(session: Session, turnEndedAt: number): void {
    if (turnEndedAt <= session.seenUpTo) return;
    this.#ports.store.markSeen(session.id, turnEndedAt);
    this.#seen.delete(session.id);
    this.#seen.set(session.id, turnEndedAt);
    if (this.#seen.size > limits.sessions) this.#seen.delete(this.#seen.keys().next().value ?? '');
    session.seenUpTo = turnEndedAt;
    this.touch(session);
  }

  /** Leaves a request on show, but takes no more answers to it. */
  putOutOfReach(request: Request, why: string): void {
    request.limitation = why;
    if (this.requests.get(request.id) === request) this.requestChanged.emit(request);
  }

  settle(request: Request): void {
    if (this.requests.get(request.id) !== request) return;
    this.#drop(request);
    this.#refresh(request.session);
  }

  #join(session: Session): void {
    const earlier = this.sessions.get(session.id);
    this.sessions.set(session.id, session);
    session.seenUpTo = this.#seen.get(session.id) ?? 0;
    if (earlier) {
      session.facts = { title: earlier.facts.title, lastMessage: earlier.facts.lastMessage };
      session.queue = earlier.queue;
      session.identity = { alias: earlier.identity.alias, ...session.identity };
      this.#release(earlier);
    }
    this.added.emit(session);
  }

  #release(session: Session): void {
    for (const request of session.requests.values()) this.#drop(request);
    session.controls.release?.();
  }

  #apply(session: Session, event: AgentEvent): void {
    switch (event.type) {
      case 'state': {
        const renamed = event.facts !== undefined && this.#learn(session, event.facts);
        session.reported = event.status ?? session.reported;
        // A bus adapter's every status is passed on, as its protocol says.
        this.#refresh(session, event.at, renamed || session.identity.origin === 'adapter');
        break;
      }
      case 'activity':
        session.addActivity({ kind: event.kind, text: event.text, at: event.at ?? this.#ports.clock.now() });
        if (event.kind === 'agent' || event.kind === 'error') this.#learn(session, { lastMessage: event.text });
        this.changed.emit(session);
        break;
      case 'asked':
        this.#raise(session, event.ask);
        break;
      case 'out_of_reach': {
        const request = session.requests.get(event.key);
        if (request) this.putOutOfReach(request, event.why);
        break;
      }
      case 'settled': {
        const request = session.requests.get(event.key);
        if (request && event.inTerminal && !request.claimed)
          request.resolution = TERMINAL_RESOLUTIONS[event.inTerminal];
        if (request) this.settle(request);
        if (request && event.inTerminal && !request.claimed) this.#logTerminalAnswer(request, event.inTerminal);
        break;
      }
      case 'ended':
        this.remove(session);
        break;
    }
  }

  /** Returns whether the session's name changed. */
  #learn(session: Session, facts: Facts): boolean {
    const { title, app, facts: known } = session;
    const moved = facts.cwd !== undefined && facts.cwd !== known.cwd;
    Object.assign(known, facts);
    if (known.title) known.title = clip(known.title, limits.titleChars);
    if (known.lastMessage) known.lastMessage = clip(known.lastMessage, limits.lastMessageChars);
    if (moved) this.locate(session);
    return session.title !== title || session.app !== app;
  }

  /** Reads the session's branch and project afresh. */
  locate(session: Session): void {
    const { cwd } = session.facts;
    if (cwd === undefined) return;
    session.workspace = this.#ports.paths.workspaceOf(cwd);
    // Git leads from a worktree only to the main one, and the project may be another worktree or a submodule.
    const { worktree } = session.identity;
    const project = this.#projects.containing(cwd) ?? (worktree && this.#projects.containing(worktree.source));
    session.projectId = project?.id;
  }

  #refresh(session: Session, reportedAt?: number, republish = false): void {
    // A file's time has a fraction, and both protocols carry whole numbers.
    const at = reportedAt && Math.floor(reportedAt);
    const status = session.requests.size > 0 ? 'waiting' : session.reported;
    // A whole turn can pass between two reports, and then only its end time tells it from the one before.
    const endedAgain = !isMidTurn(status) && session.identity.origin !== 'adapter' && (at ?? 0) > session.statusSince;
    const moved = status !== session.status || endedAgain || session.updatedAt < 0;
    if (moved || republish) {
      session.updatedAt = at ?? this.#ports.clock.now();
      if (moved) {
        session.status = status;
        session.statusSince = session.updatedAt;
        this.locate(session);
      }
      this.published.emit(session);
    }
    this.changed.emit(session);
  }

  #raise(session: Session, ask: Ask): void {
    if (session.requests.has(ask.key)) return;
    if (this.requests.size >= limits.requests) {
      this.#ports.warn(`A request of ${session.id} is not shown: ${limits.requests} already wait.`);
      // Nobody else could ever answer it.
      if (session.identity.origin === 'started') {
        ask.respond({ decision: 'deny', note: 'Too many requests are waiting.' }).catch(() => {});
      }
      return;
    }
    const request = this.maker.make(session, ask);
    session.requests.set(ask.key, request);
    this.requests.set(request.id, request);
    this.requestChanged.emit(request);
    this.#refresh(session, ask.raisedAt);
    this.requestRaised.emit(request);
  }

  #drop(request: Request): void {
    request.session.requests.delete(request.ask.key);
    this.requests.delete(request.id);
    this.requestChanged.emit(request);
  }

  #logTerminalAnswer({ id, session, preview }: Request, action: string): void {
    try {
      this.#journal.note(
        {
          action,
          caller: { door: 'terminal', who: session.app },
          sessionId: session.id,
          requestId: id,
          detail: preview,
        },
        { status: 'done', message: 'Answered in its terminal.' },
      );
    } catch (error) {
      this.#ports.warn(`Could not log an answer given in a terminal: ${messageOf(error)}`);
    }
  }
}
