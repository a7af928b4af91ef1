import { type Controls, NoEvidence, type SessionHandle } from '../core/agent.ts';
import type { Core } from '../core/core.ts';
import { type BusAction, type BusSession, type BusState, type Capabilities, capabilities } from '../protocol/bus.ts';
import { limits } from '../protocol/limits.ts';
import { isMidTurn, type Status } from '../protocol/views.ts';
import { Awaited } from '../system/awaited.ts';
import { randomSecret, sha256 } from '../system/hash.ts';
import type { Peer } from './peer.ts';

/** Where a status came from. A lease has no connection that could take an action. */
export interface Source {
  adapterId: string;
  capabilities: Capabilities;
  peer?: Peer;
  sessions: Set<PublishedSession>;
}

const STILL_WAITING = 'The answer was sent, and its adapter still waits: on the same prompt, or on the next.';

function statusOf(state: BusState): Status {
  return state === 'awaiting_approval' ? 'waiting' : state;
}

/** A session that an adapter has published on the bus. */
class PublishedSession {
  readonly #handle: SessionHandle;
  readonly #onRelease: () => void;
  source?: Source;
  readonly #id: string;
  #lease?: NodeJS.Timeout;
  /** The prompt that it waits on, and a digest of the status that announced it. */
  #prompt?: { key: string; digest: string; source: Source };
  #awaited?: Awaited<'answered' | 'stopped'>;

  constructor(core: Core, { id, app }: BusSession, adapterId: string, onRelease: () => void) {
    this.#id = id;
    this.#onRelease = onRelease;
    this.#handle = core.board.open({ id, app, agent: adapterId, origin: 'adapter' }, {});
  }

  update(record: BusSession, source: Source, leaseMs?: number): void {
    if (source !== this.source) {
      this.source?.sessions.delete(this);
      this.source = source;
      source.sessions.add(this);
      this.#handle.setControls(this.#controls(source));
    }
    clearTimeout(this.#lease);
    this.#lease = leaseMs === undefined ? undefined : setTimeout(() => this.end(), leaseMs);

    const { state, updated_at_ms: at, app, title, focus_uri: focusUri } = record;
    const status = statusOf(state);
    // v0 has no request ids. Any change may be a new prompt, which an answer meant for the last must not reach.
    const earlier = this.#prompt;
    const digest = status === 'waiting' ? sha256(JSON.stringify(record)) : undefined;
    const repeated = earlier?.source === source && earlier.digest === digest;
    if (earlier && !repeated) this.#handle.report({ type: 'settled', key: earlier.key });
    if (!repeated) this.#prompt = digest ? { key: randomSecret(), digest, source } : undefined;
    this.#handle.report({ type: 'state', status, at, facts: { app, title, focusUri: focusUri ?? undefined } });
    if (this.#prompt) this.#ask(this.#prompt.key, source.capabilities);

    if (status !== 'waiting') this.#awaited?.resolve('answered');
    else if (!repeated) this.#awaited?.reject('answered', new NoEvidence(STILL_WAITING));
    if (!isMidTurn(status)) this.#awaited?.resolve('stopped');
  }

  /** Its adapter says that it is over, which is all that a stop asked for. */
  bye(): void {
    this.#awaited?.resolve('stopped');
    this.end();
  }

  end(): void {
    this.#handle.report({ type: 'ended' });
  }

  #ask(key: string, can: Capabilities): void {
    this.#handle.report({
      type: 'asked',
      ask: {
        key,
        action: { kind: 'unknown' },
        input: null,
        can: { allow: can.approval_acceptance, deny: can.approval_rejection, note: false },
        respond: ({ decision }) => this.#actAndConfirm(decision === 'allow' ? 'approve' : 'reject', 'answered'),
      },
    });
    if (!can.approval_acceptance && !can.approval_rejection) {
      this.#handle.report({ type: 'out_of_reach', key, why: 'Its app takes no answers from Flybridge. Answer there.' });
    }
  }

  #controls({ capabilities: can }: Source): Controls {
    return {
      stop: can.interrupt ? () => this.#actAndConfirm('interrupt', 'stopped') : undefined,
      open: can.focus_open ? async () => this.#act('open_focused_thread') : undefined,
      newSession: can.new_session ? async () => this.#act('new_session') : undefined,
      setEffort: can.reasoning_effort
        ? async (to) => this.#act(to === 'up' ? 'reasoning_effort_up' : 'reasoning_effort_down')
        : undefined,
      release: () => {
        clearTimeout(this.#lease);
        this.#awaited?.abandon();
        this.source?.sessions.delete(this);
        this.#onRelease();
      },
    };
  }

  #act(action: BusAction): void {
    const needs = NEEDED[action];
    const { peer, capabilities: can } = this.source ?? {};
    if (!peer?.socket.writable || !can?.[needs]) throw new Error(`Its adapter is not connected with ${needs}.`);
    peer.send({ type: 'action', session_id: this.#id, action });
  }

  /** v0 acknowledges nothing. The only evidence is the status that follows. */
  async #actAndConfirm(action: BusAction, sign: 'answered' | 'stopped'): Promise<void> {
    this.#act(action);
    this.#awaited ??= new Awaited('Its adapter');
    await this.#awaited.expect(sign, limits.adapterEvidenceMs);
  }
}

const NEEDED: Record<BusAction, keyof Capabilities> = {
  approve: 'approval_acceptance',
  reject: 'approval_rejection',
  interrupt: 'interrupt',
  new_session: 'new_session',
  open_focused_thread: 'focus_open',
  reasoning_effort_up: 'reasoning_effort',
  reasoning_effort_down: 'reasoning_effort',
};

/** All sessions that came over the bus. Each belongs to the adapter id that published it. */
export class PublishedSessions {
  readonly #core: Core;
  readonly #sessions = new Map<string, PublishedSession>();
  readonly #leaseSources = new Map<string, Source>();

  constructor(core: Core) {
    this.#core = core;
  }

  /** Returns why not, if the session cannot be published. */
  publish(record: BusSession, source: Source, leaseMs?: number): string | undefined {
    const { sessions } = this.#core.board;
    let session = this.#sessions.get(record.id);
    if (session ? session.source?.adapterId !== source.adapterId : sessions.has(record.id)) {
      return `${record.id} belongs to another adapter.`;
    }
    if (!session) {
      if (sessions.size >= limits.sessions) return `There are already ${limits.sessions} sessions.`;
      const { id } = record;
      session = new PublishedSession(this.#core, record, source.adapterId, () => this.#sessions.delete(id));
      this.#sessions.set(id, session);
    }
    session.update(record, source, leaseMs);
    return undefined;
  }

  /** Publishes a session that stays, whoever sent it, until its time is up. */
  lease(record: BusSession, adapterId: string, ttlMs: number): string | undefined {
    const source = this.#leaseSources.get(adapterId) ?? {
      adapterId,
      capabilities: capabilities({}),
      sessions: new Set(),
    };
    this.#leaseSources.set(adapterId, source);
    return this.publish(record, source, Math.min(Math.max(ttlMs, limits.leaseMs.least), limits.leaseMs.most));
  }

  end(sessionId: string, adapterId: string): void {
    const session = this.#sessions.get(sessionId);
    if (session?.source?.adapterId === adapterId) session.bye();
  }

  close(): void {
    for (const session of this.#sessions.values()) session.end();
  }
}
