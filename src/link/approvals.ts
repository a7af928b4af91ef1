import { execute } from '../core/commands.ts';
import type { Caller, Kept } from '../core/ports.ts';
import type { Request } from '../core/request.ts';
import type { Session } from '../core/session.ts';
import {
  type CommandPayload,
  device,
  type EventPayload,
  type Policy,
  type SessionSummary,
} from '../protocol/device.ts';
import { limits } from '../protocol/limits.ts';
import { newId } from '../system/ed25519.ts';
import { sha256 } from '../system/hash.ts';
import { failed } from './acks.ts';
import { Announced } from './announced.ts';
import { remotePreview } from './approval-preview.ts';
import type { LinkContext } from './context.ts';
import { isApproval, type SharedSessions } from './sessions.ts';

type Resolution = EventPayload<'approval.resolved_locally'>['resolution'];

const ACTION_TYPES = {
  command: 'command_execution',
  edit: 'file_change',
  tool: 'tool_use',
  plan: 'other',
  question: 'other',
  unknown: 'other',
} as const;
const TIMEOUT: Caller = { door: 'link', who: 'approval timeout' };
const DEFAULT_POLICY: Policy = { smartApprovalsTierA: false, approvalTimeoutSeconds: device.approvalSeconds.usual };

/** Kept over a restart, so that a request neither gets more time nor is announced again after it has ended. */
interface Told {
  /** The request's own id, unless the gateway has already heard that one end. */
  approvalId: string;
  expiresAt: number;
  /** The gateway has been told to show it, and not yet that it is over. */
  open: boolean;
}

interface Waiting {
  request: Request;
  offer: EventPayload<'approval.requested'>;
  hidesPart: boolean;
  timer: NodeJS.Timeout;
  /** Its time ran out while an answer was on its way, which may yet fail. */
  overdue?: boolean;
}

/** Requests as the gateway knows them: announced, expired by its policy, and resolved once. */
export class Approvals {
  readonly #link: LinkContext;
  readonly #sessions: SharedSessions;
  readonly #policy: Kept<Policy>;
  readonly #told: Announced<Told>;
  readonly #waiting = new Map<string, Waiting>();
  /** The newest requests that the gateway was told are over. One can come back, as when its project is added again. */
  readonly #ended = new Set<string>();

  constructor(link: LinkContext, sessions: SharedSessions, policy: Kept<Policy>) {
    this.#link = link;
    this.#sessions = sessions;
    this.#policy = policy;
    this.#told = new Announced(link.database, 'apr_', link.warn);
  }

  start(): void {
    const { core, onClose } = this.#link;
    const { board } = core;
    onClose(board.requestRaised.on((request) => this.#raised(request)));
    onClose(board.requestChanged.on((request) => this.#waiting.has(request.id) && this.#review(request)));
    onClose(board.answerEnded.on((request) => this.#review(request, true)));
    const reviewSession = ({ requests }: Session): void => {
      for (const request of requests.values()) this.#review(request);
    };
    onClose(this.#sessions.sharingChanged.on(reviewSession));
    onClose(() => this.#close());
    for (const session of board.sessions.values()) reviewSession(session);
  }

  /** Call on connecting. */
  announceAgain(): void {
    for (const [id, { offer }] of this.#waiting)
      if (this.#told.get(id)?.open) this.#link.outbox.sendNow('approval.requested', offer);
  }

  /** Call once terminals have had time to be found again after a restart. */
  cancelMissing(): void {
    for (const id of this.#told.ids()) if (!this.#waiting.has(id)) this.#forget(id, 'canceled');
  }

  /** A gateway that has disowned this machine must not go on approving for it. */
  endAutoApproval(): void {
    this.#policy.set({ ...DEFAULT_POLICY, ...this.#policy.get(), smartApprovalsTierA: false });
  }

  /** The waiting request that an answer names in all four fields. Throws if there is none, or it may not be allowed. */
  requestFor(answer: CommandPayload<'agent.respond_to_approval'>): Request {
    const waiting = [...this.#waiting.values()].find(({ offer }) => offer.approvalId === answer.approvalId);
    const told = waiting && this.#told.get(waiting.request.id);
    if (!waiting || !told?.open || told.expiresAt <= Date.now() || waiting.request.claimed) {
      throw failed('unknown_session', 'That approval no longer waits: it was answered or withdrawn, or it timed out.');
    }
    for (const field of ['sessionId', 'providerRequestId', 'previewHash'] as const) {
      if (answer[field] !== waiting.offer[field])
        throw failed('invalid_payload', `Its ${field} is not that of the approval, which still waits.`);
    }
    if (answer.decision === 'allow' && waiting.hidesPart) {
      throw failed(
        'capability_unsupported',
        'Its preview cannot show all of it, which makes it Tier C, so it still waits. Answer it on the machine.',
      );
    }
    return waiting.request;
  }

  #raised(request: Request): void {
    const { core } = this.#link;
    const isNew = !this.#told.get(request.id);
    const wanted = this.#policy.get()?.smartApprovalsTierA && core.settings.config.allow_auto_approval;
    this.#review(request);
    if (!isNew || !wanted || request.rating.tier !== 'A' || !this.#told.get(request.id)?.open) return;
    const caller = { door: 'link', who: `Tier A rule: ${request.rating.reasons.join('; ')}` };
    void execute(core, { type: 'answer', requestId: request.id, answer: { decision: 'allow' } }, caller);
  }

  /** Brings what the gateway knows into line with the request. */
  #review(request: Request, answerEnded = false): void {
    const { id, session } = request;
    const current = this.#link.core.board.requests.get(id);
    const summary = this.#sessions.summaryOf(session);
    const waiting = this.#waiting.get(id);
    if (waiting && waiting.request !== request) return;
    if (current !== request || !summary) {
      // An agent can end a request just before it confirms our answer to it.
      if (!waiting || (request.claimed && !answerEnded && !request.resolution && !request.limitation)) return;
      this.#forget(id, request.resolution ?? 'canceled');
      if (current && current !== request) this.#review(current);
    } else if (!waiting) {
      this.#offer(request, summary);
    } else if (request.limitation && this.#told.get(id)?.open) {
      this.#resolve(id, 'canceled');
      this.#referToMachine(request, waiting.offer.preview);
    } else if (answerEnded && waiting.overdue) {
      this.#expire(waiting);
    }
  }

  #offer(request: Request, { sessionId, projectId, provider }: SessionSummary): void {
    const { id } = request;
    const { preview, hidesPart } = remotePreview(request, this.#link.scrubber);
    const { approvalTimeoutSeconds: seconds } = this.#policy.get() ?? DEFAULT_POLICY;
    const known = this.#told.get(id);
    const told = known ?? {
      approvalId: this.#ended.has(id) ? newId('apr') : id,
      expiresAt: Date.now() + seconds * 1000,
      open: isApproval(request),
    };
    const offer = {
      approvalId: told.approvalId,
      sessionId,
      projectId,
      provider,
      providerRequestId: sha256(this.#link.salt + id).slice(0, 32),
      actionType: ACTION_TYPES[request.ask.action.kind],
      preview,
      previewHash: sha256(preview),
      hints: request.rating.hints,
      expiresAt: new Date(told.expiresAt).toISOString(),
    };
    const timer = setTimeout(() => this.#expire(waiting), told.expiresAt - Date.now());
    const waiting: Waiting = { request, offer, hidesPart, timer };
    this.#waiting.set(id, waiting);
    this.#told.set(id, told);
    if (!known && !isApproval(request)) this.#referToMachine(request, preview);
    if (!isApproval(request)) this.#resolve(id, 'canceled');
    else if (told.open && told.expiresAt > Date.now()) this.#link.outbox.sendNow('approval.requested', offer);
  }

  #referToMachine({ session }: Request, preview: string): void {
    this.#sessions.tell(session, 'needs_input', `Answer this on the machine: ${preview}`);
  }

  /** A terminal keeps its own prompt. A session that we started has no other place to ask. */
  #expire(waiting: Waiting): void {
    const { request } = waiting;
    waiting.overdue = request.claimed;
    if (request.claimed) return;
    this.#resolve(request.id, 'timed_out');
    if (request.session.identity.origin === 'started') {
      void execute(this.#link.core, { type: 'answer', requestId: request.id, answer: { decision: 'deny' } }, TIMEOUT);
    } else if (isApproval(request)) {
      this.#sessions.lapse(request);
      this.#referToMachine(request, waiting.offer.preview);
    }
  }

  #resolve(id: string, resolution: Resolution): void {
    const told = this.#told.get(id);
    if (!told?.open) return;
    this.#told.set(id, { ...told, open: false });
    this.#link.outbox.post('approval.resolved_locally', { approvalId: told.approvalId, resolution });
    this.#ended.add(id);
    if (this.#ended.size > limits.requests) this.#ended.delete(this.#ended.values().next().value ?? '');
  }

  #forget(id: string, resolution: Resolution): void {
    this.#resolve(id, resolution);
    clearTimeout(this.#waiting.get(id)?.timer);
    this.#waiting.delete(id);
    this.#told.delete(id);
  }

  /** A terminal's request outlasts us, and is announced again by the next daemon. */
  #close(): void {
    for (const [id, { request, timer }] of this.#waiting) {
      clearTimeout(timer);
      if (request.session.identity.origin === 'started') this.#resolve(id, 'canceled');
    }
  }
}
