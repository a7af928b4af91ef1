import type { Request } from '../core/request.ts';
import type { Session } from '../core/session.ts';
import { Signal } from '../core/signal.ts';
import { device, type EventPayload, isLive, PROVIDERS, type SessionSummary } from '../protocol/device.ts';
import { sha256 } from '../system/hash.ts';
import { Announced } from './announced.ts';
import type { LinkContext } from './context.ts';

type EventKind = EventPayload<'session.event'>['kind'];

/** Tool calls can come many times a second, and are only a sign of life. */
const PROGRESS_MS = 2000;
/** The same turn's end can be reported with slightly different times by different routes. */
const SAME_TURN_MS = 3000;

const RESTING = { idle: 'idle', done: 'completed', stopped: 'stopped', error: 'failed' } as const;

const iso = (time: number): string => new Date(time).toISOString();

/** Whether protocol v1, which knows only allow and deny, can answer it. */
export function isApproval({ ask, limitation }: Request): boolean {
  return !limitation && ask.action.kind !== 'question' && ask.action.kind !== 'unknown';
}

function statusOf({ status, requests }: Session, lapsed: WeakSet<Request>): SessionSummary['status'] {
  const isOffered = (request: Request): boolean => isApproval(request) && !lapsed.has(request);
  if (status === 'waiting') return [...requests.values()].some(isOffered) ? 'waiting_for_approval' : 'waiting_for_user';
  return status === 'thinking' || status === 'working' ? 'working' : RESTING[status];
}

/** Code is the project's content, which a plain gateway is not given. */
function withoutCode(markdown: string): string {
  return markdown.replace(/^[ \t>]*(?:[-*+] +|\d+\. +)?(`{3,}|~{3,}).*?(?:^[ \t>]*\1|(?!.))/gms, '[code]');
}

interface Shared {
  id: string;
  since: number;
  activitySeen: number;
  queueSeen: number;
  progressAt: number;
}

/** The sessions that the gateway may know of, and the events that tell it of them. */
export class SharedSessions {
  /** A session has come into a registered project, or left one. */
  readonly sharingChanged = new Signal<Session>();
  readonly #link: LinkContext;
  readonly #announced: Announced<SessionSummary>;
  readonly #shared = new Map<Session, Shared>();
  readonly #byId = new Map<string, Session>();
  readonly #lapsed = new WeakSet<Request>();
  /** Names that the gateway gave to sessions that it is starting. */
  readonly names = new Map<string, string>();

  constructor(link: LinkContext) {
    this.#link = link;
    this.#announced = new Announced(link.database, 'ses_', link.warn);
  }

  start(): void {
    const { core, onClose } = this.#link;
    onClose(core.board.changed.on((session) => this.#update(session)));
    onClose(core.board.removed.on((session) => this.#update(session)));
    onClose(
      core.messenger.delivered.on((session) =>
        this.tell(session, 'followup_delivered', 'The queued message was delivered.'),
      ),
    );
    // One that can no longer be answered from afar changes what its session waits for.
    onClose(core.board.requestChanged.on(({ session, limitation }) => limitation && this.#update(session)));
    for (const session of core.board.sessions.values()) this.#update(session);
  }

  find(id: string): Session | undefined {
    return this.#byId.get(id);
  }

  wasUsed(id: string): boolean {
    return (
      this.#announced.get(id) !== undefined ||
      [...this.#link.core.board.sessions.values()].some(({ identity }) => identity.alias === id)
    );
  }

  /** Undefined for a session that is not shared. */
  summaryOf(session: Session): SessionSummary | undefined {
    return this.#announced.get(this.#shared.get(session)?.id ?? '');
  }

  /** Live ones first, then the newest. */
  summaries(): SessionSummary[] {
    const all = [...this.#shared.keys()].flatMap((session) => this.summaryOf(session) ?? []);
    return all.sort((a, b) => Number(isLive(b)) - Number(isLive(a)) || b.updatedAt.localeCompare(a.updatedAt));
  }

  tell(session: Session, kind: EventKind, text: string): void {
    const summary = this.summaryOf(session);
    if (!summary) return;
    const { sessionId, projectId, provider } = summary;
    const event = {
      sessionId,
      projectId,
      provider,
      kind,
      summary: this.#prose(session, text, device.summaryChars),
      at: iso(Date.now()),
    };
    this.#link.outbox.post('session.event', event, { minor: kind === 'progress' || kind === 'agent_message' });
  }

  /** The gateway's time to answer it is over, and it now waits for someone at the machine. */
  lapse(request: Request): void {
    this.#lapsed.add(request);
    this.#update(request.session);
  }

  /** Call once terminals have had time to be found again after a restart. */
  retireMissing(): void {
    for (const id of this.#announced.ids()) if (!this.#byId.has(id)) this.#retire(id);
  }

  #update(session: Session): void {
    const { identity, projectId } = session;
    const provider = PROVIDERS.find((each) => each === identity.agent);
    if (!provider || identity.origin === 'adapter' || session.updatedAt < 0) return;
    if (!projectId || !this.#link.core.board.holds(session)) {
      const id = this.#shared.get(session)?.id;
      this.#shared.delete(session);
      if (id === undefined) return;
      this.sharingChanged.emit(session);
      if (this.#byId.get(id) === session) this.#retire(id);
      return;
    }
    const known = this.#shared.get(session);
    const shared = known ?? this.#share(session);
    const before = this.#announced.get(shared.id);
    const status = statusOf(session, this.#lapsed);
    const title = this.#prose(session, session.title, device.sessionNameChars) || undefined;
    const facts = {
      sessionId: shared.id,
      projectId,
      provider,
      status,
      displayName:
        this.names.get(shared.id) ?? (before?.displayName !== before?.taskSummary ? before?.displayName : title),
      taskSummary: title,
      activeTurn: session.turnIsRunning,
    };
    const rests = !isLive(facts) && status !== 'idle';
    const endedAnew = rests && (!before?.endedAt || session.statusSince - Date.parse(before.endedAt) > SAME_TURN_MS);
    // After a restart, a hello may have gone out without it, which a gateway takes for its end.
    const isFoundAgain = !known && isLive(facts);
    if (
      !before ||
      isFoundAgain ||
      endedAnew ||
      Object.entries(facts).some(([name, value]) => before[name as keyof typeof facts] !== value)
    ) {
      const startedAt =
        before?.startedAt ?? iso(Math.min(session.activity[0]?.at ?? session.updatedAt, session.updatedAt));
      this.#announce({
        ...facts,
        startedAt,
        updatedAt: iso(Date.now()),
        endedAt: rests ? iso(session.statusSince) : undefined,
      });
    }
    if (!before && !rests) this.tell(session, 'started', session.title || 'A session has opened.');
    if (!known) this.sharingChanged.emit(session);
    this.#tellNews(session, shared);
    if (before && endedAnew) {
      const kind = status === 'completed' || status === 'failed' ? status : 'stopped';
      this.tell(
        session,
        kind,
        kind === 'stopped' ? 'The turn was stopped.' : withoutCode(session.facts.lastMessage ?? ''),
      );
    }
  }

  #share(session: Session): Shared {
    const id = session.identity.alias ?? `ses_${sha256(this.#link.salt + session.id).slice(0, 32)}`;
    const shared = { id, since: Date.now(), activitySeen: session.activityCount, queueSeen: 0, progressAt: 0 };
    // Another route may have taken the session over.
    const earlier = this.#byId.get(id);
    if (earlier) this.#shared.delete(earlier);
    this.#shared.set(session, shared);
    this.#byId.set(id, session);
    return shared;
  }

  /** A session's past is not news, even if we have only just read it. */
  #tellNews(session: Session, shared: Shared): void {
    const fresh =
      session.activityCount > shared.activitySeen
        ? session.activity.slice(shared.activitySeen - session.activityCount)
        : [];
    shared.activitySeen = session.activityCount;
    for (const { kind, text, at } of fresh) {
      if (at < shared.since || kind === 'user' || (kind === 'tool' && Date.now() - shared.progressAt < PROGRESS_MS))
        continue;
      if (kind === 'tool') shared.progressAt = Date.now();
      // A notice may say where the session's folder is, so its paths are not made relative to that.
      const told = kind === 'notice' ? this.#link.scrubber.whole(text) : withoutCode(text);
      this.tell(session, kind === 'agent' ? 'agent_message' : 'progress', told);
    }
    for (const { id, at } of session.queue) {
      if (id > shared.queueSeen && at >= shared.since) this.tell(session, 'queued_followup', 'A message is queued.');
      shared.queueSeen = Math.max(shared.queueSeen, id);
    }
  }

  #announce(summary: SessionSummary): void {
    this.#announced.set(summary.sessionId, summary);
    this.#link.outbox.post('session.updated', summary, { topic: summary.sessionId });
  }

  /** A gateway takes no absence for an ending, so it would show the session as working for ever. */
  #retire(id: string): void {
    const last = this.#announced.get(id);
    const now = iso(Date.now());
    if (last) this.#announce({ ...last, status: 'offline', activeTurn: false, updatedAt: now, endedAt: now });
    this.#announced.delete(id);
    this.#byId.delete(id);
  }

  #prose({ facts }: Session, text: string, length: number): string {
    return this.#link.scrubber.prose(text, length, facts.cwd);
  }
}
