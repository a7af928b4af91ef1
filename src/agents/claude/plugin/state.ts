import { limits } from '../../../protocol/limits.ts';
import { clip } from '../../../protocol/text.ts';
import { entriesOf, isInterruption } from '../conversation.ts';
import type { Events, ToolUse } from './engine.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Dialog, Report } from './wire.ts';

const KEPT_DIALOGS = 20;
const KEPT_DECISIONS = 20;
/** How Claude Code tells the model of a no. */
const REFUSAL = /^The user doesn't want to/;

/** What the mod knows of its terminal. It is kept here, and not in the daemon, because this is where it stays true. */
class TerminalState {
  mode?: string;
  effort: Report['effort'] = { setAt: Date.now(), byUs: false };
  turn?: { id: string; interrupted: boolean };
  lastTurn: Report['lastTurn'];
  heldByEsc = false;
  #waitEndedAt = 0;
  #status: Events['session.state'] = { status: 'idle' };
  #firstPrompt?: string;
  #dialogs: Dialog[] = [];
  #decisions: [agentId: string, at: number][] = [];

  setStatus(status: Events['session.state']): void {
    // A dialog can be drawn just before the word that the session waits, and so before an earlier "busy" is heard.
    if (this.#status.status === 'waiting' && status.status !== 'waiting') {
      this.#closeDialog();
      this.#waitEndedAt = Date.now();
    }
    this.#status = status;
  }

  /** One dialog shows at a time, so a new one ends the last. Returns whether anything changed. */
  showDialog({ tool_use_id: id = '', tool, input, questions }: Events['ui.render']['props']): boolean {
    if (this.#dialogs.at(-1)?.id === id) return false;
    this.#closeDialog();
    const others = this.#dialogs.filter((dialog) => dialog.id !== id).slice(1 - KEPT_DIALOGS);
    const fingerprint = fingerprintOf(tool, input ?? { questions });
    this.#dialogs = [...others, { id, fingerprint, shownAt: Date.now(), state: 'open' }];
    return true;
  }

  get dialogsToJudge(): Dialog[] {
    return this.#dialogs.filter((dialog) => dialog.state === 'closed');
  }

  /** A no gives its call a result at once. So one that has none yet is running. */
  judge(dialog: Dialog, calls: ToolUse[]): void {
    const call = calls.find(({ tool_use_id: id }) => id === dialog.id);
    dialog.state = call?.isError && REFUSAL.test(call.text ?? '') ? 'refused' : 'allowed';
  }

  /** /clear and /resume begin another conversation in the same process. */
  forgetConversation(): void {
    this.lastTurn = undefined;
    this.heldByEsc = false;
    this.#firstPrompt = undefined;
  }

  startTurn({ turnId, text, agentId }: Events['turn.start']): void {
    if (agentId) return;
    this.turn = { id: turnId, interrupted: false };
    this.heldByEsc = false;
    this.#firstPrompt ??= entriesOf('user', clip(text, limits.titleChars))[0]?.text;
  }

  endTurn({ reason, answer, agentId }: Events['turn.complete']): void {
    if (agentId) return;
    // A no at a dialog ends the turn as if it had been answered.
    const stopped = reason === 'aborted' || this.turn?.interrupted;
    const outcome = stopped ? 'stopped' : reason === 'answer' ? 'done' : 'error';
    this.lastTurn = { outcome, endedAt: Date.now(), answer: clip(answer, limits.lastMessageChars) || undefined };
    this.turn = undefined;
  }

  append({ agentId = '', message }: Events['session.append']): void {
    if (this.turn && !agentId && message.content.some(isInterruption)) this.turn.interrupted = true;
    if (message.name === 'hook_permission_decision') {
      this.#decisions = [...this.#decisions.slice(1 - KEPT_DECISIONS), [agentId, Date.now()]];
    }
  }

  report(): Omit<Report, 'instance' | 'sessionId' | 'cwd' | 'transcriptPath' | 'results'> {
    return {
      ...this.#status,
      waitEndedAt: this.#waitEndedAt,
      heldByEsc: this.heldByEsc,
      mode: this.mode,
      effort: this.effort,
      firstPrompt: this.#firstPrompt,
      turnIsRunning: this.turn !== undefined,
      lastTurn: this.lastTurn,
      dialogs: this.#dialogs,
      decidedAt: Object.fromEntries(this.#decisions),
    };
  }

  #closeDialog(): void {
    const last = this.#dialogs.at(-1);
    if (last?.state === 'open') last.state = 'closed';
  }
}

export const state = new TerminalState();
