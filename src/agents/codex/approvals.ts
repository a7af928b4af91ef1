import type { SessionHandle } from '../../core/agent.ts';
import type { Answer } from '../../protocol/app.ts';
import { Awaited } from '../../system/awaited.ts';
import { type KnownRequest, type Translation, translate } from './requests.ts';
import type { Item, RequestId } from './schemas.ts';
import type { Thread } from './thread.ts';
import { steer } from './turns.ts';

interface Pending {
  key: string;
  thread: Thread;
  itemId: string;
  /** Whether a no would show. Where it would not, all that we can log is that it was answered. */
  showsNo: boolean;
  /** Set once another client has answered it. */
  verdictTimer?: NodeJS.Timeout;
}

/** Codex does not say which way another client answered. But a no ends the item or the turn at once, and a yes does not. */
const VERDICT_MS = 400;

/** The requests of one session, its subagents' included. The server takes the first answer from any client. */
export class Approvals {
  /** While set, requests end because we stopped the turn, and not because anybody answered. */
  stopping = false;
  readonly #session: SessionHandle;
  readonly #pending = new Map<RequestId, Pending>();
  readonly #resolved = new Awaited<RequestId>('Codex');
  readonly #itemEndings = new Awaited<string, unknown>('Codex');

  constructor(session: SessionHandle) {
    this.#session = session;
  }

  raise(thread: Thread, id: RequestId, request: KnownRequest, input: unknown): void {
    const { itemId, startedAtMs, reason } = request.params;
    const translation = translate(request, thread.items.get(itemId), thread.settings?.approvalPolicy === 'untrusted');
    // The server replays a request with its id, so this is the same after our restart.
    const key = [thread.id, id, itemId, startedAtMs].join(' ');
    const { parentThreadId, agentNickname, agentRole } = thread.info;
    this.#pending.set(id, { key, thread, itemId, showsNo: translation.declinesItem === true });
    this.#session.report({
      type: 'asked',
      ask: {
        key,
        input,
        action: translation.action,
        raisedAt: startedAtMs,
        notes: [reason, ...(translation.notes ?? [])].filter((note) => typeof note === 'string'),
        subagent: parentThreadId ? (agentNickname ?? agentRole ?? 'subagent') : undefined,
        can: { allow: true, deny: true, note: true, ...translation.can },
        respond: (answer) => this.#respond(thread, id, itemId, translation, answer),
      },
    });
  }

  resolve(id: RequestId): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    if (this.#resolved.has(id) || this.stopping) {
      this.#resolved.resolve(id);
      this.#settle(id);
    } else {
      pending.verdictTimer = setTimeout(() => this.#settle(id, true), VERDICT_MS);
    }
  }

  itemEnded(item: Item): void {
    this.#itemEndings.resolve(item.id, item.status);
    for (const [id, { itemId, verdictTimer }] of this.#pending) {
      if (itemId === item.id && verdictTimer) this.#settle(id, item.status !== 'declined');
    }
  }

  /** A thread that has stopped running waits for nothing. */
  withdraw(thread: Thread): void {
    for (const [id, pending] of this.#pending) {
      if (pending.thread !== thread) continue;
      this.#resolved.reject(id, new Error('Its turn ended first.'));
      const interrupted = thread.turn?.status === 'interrupted';
      this.#settle(id, this.stopping || !(pending.verdictTimer || interrupted) ? undefined : !interrupted);
    }
  }

  /** `yes` is given for a request that was answered in its terminal. */
  #settle(id: RequestId, yes?: boolean): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#pending.delete(id);
    clearTimeout(pending.verdictTimer);
    const inTerminal = yes === undefined ? undefined : !yes ? 'deny' : pending.showsNo ? 'allow' : 'answer';
    this.#session.report({ type: 'settled', key: pending.key, inTerminal });
  }

  async #respond(
    thread: Thread,
    id: RequestId,
    itemId: string,
    translation: Translation,
    answer: Answer,
  ): Promise<void> {
    const checkStillWaits = (): void => {
      if (!this.#pending.has(id) || this.#pending.get(id)?.verdictTimer)
        throw new Error('It had just been answered in its terminal.');
    };
    checkStillWaits();
    // A denial carries no words, so the note goes ahead of it into the same turn.
    if (answer.decision === 'deny' && answer.note) await steer(thread, { text: answer.note, images: [] });
    checkStillWaits();
    const resolved = this.#resolved.expect(id);
    const ending =
      answer.decision === 'deny' && translation.declinesItem ? this.#itemEndings.expect(itemId) : undefined;
    thread.rpc.reply(id, { result: translation.result(answer) });
    await resolved;
    if (ending && (await ending) !== 'declined') throw new Error('It had just been allowed in its terminal.');
  }
}
