import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import type { Outcome } from '../protocol/views.ts';
import { type Message, Refusal } from './agent.ts';
import type { Board } from './board.ts';
import type { Core } from './core.ts';
import type { Intent, Journal } from './journal.ts';
import type { Caller, Ports, QueuedMessage } from './ports.ts';
import { checkMayInstruct } from './remote-policy.ts';
import type { Session } from './session.ts';
import { Signal } from './signal.ts';
import type { StartedSessions } from './started.ts';

function intentOf(action: string, { caller, sessionId, text }: QueuedMessage): Intent {
  return { action, caller, sessionId, detail: text };
}

function checkTakes({ controls, facts }: Session, { images }: Message): void {
  if (!controls.send) throw new Refusal(`This session takes no messages. ${facts.limitation ?? ''}`.trim());
  if (images.length > 0 && !controls.takesImages) {
    throw new Refusal('This session cannot take images from Flybridge. Send the text alone, or name the file in it.');
  }
}

/** Gets messages to sessions: now, or from a durable queue when the running turn ends. Each goes at most once. */
export class Messenger {
  /** A message has left the queue, and the agent has taken it. */
  readonly delivered = new Signal<Session>();
  readonly #core: Core;
  readonly #board: Board;
  readonly #started: StartedSessions;
  readonly #journal: Journal;
  readonly #ports: Ports;
  /** From before our restart, for sessions that have not been found again yet. */
  #unclaimed: QueuedMessage[];
  readonly #withQueue = new Set<string>();
  /** Sessions that are being handed a message, and may not show its turn yet. */
  readonly #receiving = new Map<Session, Promise<unknown>>();
  #cancelCheck?: () => void;
  #closed = false;

  constructor(core: Core) {
    const { board, started, journal, ports } = core;
    this.#core = core;
    this.#board = board;
    this.#started = started;
    this.#journal = journal;
    this.#ports = ports;
    this.#unclaimed = ports.store.queuedMessages();
    this.#expireUnclaimed();
    board.added.on((session) => this.#claim(session));
    board.changed.on(() => this.#checkSoon());
    started.launchEnded.on(() => this.#checkSoon());
    board.removed.on((session) => {
      this.#abandon(session);
      this.#checkSoon();
    });
  }

  async send(session: Session, message: Message, mode: 'auto' | 'steer' | 'queue', caller: Caller): Promise<Outcome> {
    const { controls } = session;
    checkTakes(session, message);
    checkMayInstruct(this.#core, session, caller);
    if (session.turnIsRunning && mode !== 'queue') {
      if (controls.steer) {
        await controls.steer(message);
        return { status: 'done', message: 'Sent into the running turn.', delivered: 'steered' };
      }
      if (mode === 'steer') throw new Error('This session cannot be steered. Queue the message instead.');
    }
    if (session.turnIsRunning || this.#receiving.has(session) || session.queue.length > 0) {
      return this.#enqueue(session, message, caller);
    }
    if (this.#wouldCollide(session, caller)) {
      return {
        ...this.#enqueue(session, message, caller),
        message: 'Queued until the other session in its folder has finished.',
      };
    }
    return this.#beginTurn(session, message, caller);
  }

  /** Somebody far away cannot see that another session is changing the same files. The user's terminals are their own affair. */
  #wouldCollide(session: Session, caller: Caller): boolean {
    const { origin, startMode } = session.identity;
    const root = session.workspace?.root;
    return Boolean(
      caller.remote && origin === 'started' && startMode !== 'read_only' && root && this.#core.starter.isBusy(root),
    );
  }

  /** Present while a message is on its way to the session. Resolves once it has arrived or failed to. */
  handover(session: Session): Promise<unknown> | undefined {
    return this.#receiving.get(session);
  }

  /** Drops one queued message, or all. Returns how many. */
  discard(session: Session, why: string, messageId?: number): number {
    const dropped = session.queue.filter(({ id }) => messageId === undefined || id === messageId);
    for (const message of dropped) this.#drop(message, why);
    session.queue = session.queue.filter((message) => !dropped.includes(message));
    this.#board.touch(session);
    return dropped.length;
  }

  /** Sessions end as the daemon shuts down. What is queued for them stays for its next run. */
  close(): void {
    this.#closed = true;
    this.#cancelCheck?.();
  }

  #enqueue(session: Session, { text, images }: Message, caller: Caller): Outcome {
    if (session.queue.length >= limits.queuedMessages) {
      throw new Error(`${limits.queuedMessages} messages are already queued for this session.`);
    }
    const message = { sessionId: session.id, at: this.#ports.clock.now(), text, caller };
    session.queue.push({ ...message, id: this.#ports.store.enqueue(message, images) });
    this.#withQueue.add(session.id);
    this.#board.touch(session);
    return { status: 'done', message: 'Queued for when this turn ends.', delivered: 'queued' };
  }

  async #beginTurn(session: Session, message: Message, caller: Caller): Promise<Outcome> {
    // A queued message may find the session with other controls, or in another mode, than it was accepted for.
    checkTakes(session, message);
    checkMayInstruct(this.#core, session, caller);
    const send = async (): Promise<void> => session.controls.send?.(message);
    const sending =
      session.identity.origin === 'started'
        ? this.#core.starter.occupy(session.workspace?.root, () => this.#started.launch(send, session))
        : send();
    this.#receiving.set(
      session,
      sending.catch(() => {}),
    );
    try {
      await sending;
    } finally {
      this.#receiving.delete(session);
      this.#checkSoon();
    }
    return { status: 'done', message: 'Sent.', delivered: 'new_turn' };
  }

  #checkSoon(): void {
    if (this.#withQueue.size === 0 || this.#closed) return;
    this.#cancelCheck ??= this.#ports.clock.after(0, () => {
      this.#cancelCheck = undefined;
      for (const id of this.#withQueue) {
        try {
          this.#deliverNext(id);
        } catch (error) {
          this.#ports.warn(`Could not deliver a queued message: ${messageOf(error)}`);
        }
      }
    });
  }

  #deliverNext(sessionId: string): void {
    const session = this.#board.sessions.get(sessionId);
    const next = session?.queue[0];
    if (!session || !next) {
      this.#withQueue.delete(sessionId);
      return;
    }
    const busy = session.turnIsRunning || session.requests.size > 0 || this.#receiving.has(session);
    if (busy || !session.controls.send || (session.identity.origin === 'started' && !this.#started.hasRoom())) return;

    if (this.#wouldCollide(session, next.caller)) return;

    // One write both empties the slot and logs the attempt, so a crash leaves "unknown" and never a second delivery.
    const { store } = this.#ports;
    const { images, entry } = store.atomically(() => ({
      images: store.dequeue(next.id),
      entry: this.#journal.begin(intentOf('deliver', next)),
    }));
    session.queue.shift();
    this.#board.touch(session);
    void this.#journal
      .finish(entry, () => this.#beginTurn(session, { text: next.text, images }, next.caller))
      .then(({ status, message }) => {
        if (status === 'done') {
          this.delivered.emit(session);
          return;
        }
        const text = `A queued message ${status === 'failed' ? 'was not' : 'may not have been'} delivered: ${message}`;
        session.addActivity({ kind: 'error', text, at: this.#ports.clock.now() });
        this.#board.touch(session);
      });
  }

  #claim(session: Session): void {
    if (this.#unclaimed.length === 0) return;
    this.#expireUnclaimed();
    session.queue.push(...this.#unclaimed.filter(({ sessionId }) => sessionId === session.id));
    this.#unclaimed = this.#unclaimed.filter(({ sessionId }) => sessionId !== session.id);
    if (session.queue.length > 0) this.#withQueue.add(session.id);
  }

  #abandon(session: Session): void {
    if (this.#closed || session.queue.length === 0) return;
    try {
      this.discard(session, 'The session ended first.');
    } catch (error) {
      this.#ports.warn(`Could not drop an ended session's queue: ${messageOf(error)}`);
    }
  }

  #expireUnclaimed(): void {
    const oldest = this.#ports.clock.now() - limits.queuedMessageMs;
    for (const message of this.#unclaimed) {
      if (message.at < oldest) this.#drop(message, 'Its session was not found again within a day.');
    }
    this.#unclaimed = this.#unclaimed.filter(({ at }) => at >= oldest);
  }

  /** The log keeps the text, so that nothing a person wrote is lost. */
  #drop(message: QueuedMessage, why: string): void {
    const { store } = this.#ports;
    store.atomically(() => {
      store.dequeue(message.id);
      this.#journal.note(intentOf('deliver', message), { status: 'failed', message: why });
    });
  }
}
