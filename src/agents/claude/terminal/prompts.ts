import type { SessionHandle } from '../../../core/agent.ts';
import { Awaited } from '../../../system/awaited.ts';
import { subjectOf } from '../conversation.ts';
import { askOf, type Decision } from '../permission.ts';
import { offerTag } from '../plugin/offer.ts';
import type { Dialog, Report } from '../plugin/wire.ts';
import type { HeldHook } from './held-hook.ts';
import type { ModLink } from './mod-link.ts';
import { Offers } from './offers.ts';

/** How long a hook waits for the terminal's own word that its prompt is open. After a restart, the mod must reconnect first. */
const CONFIRM_MS = 5000;
/** A dialog is drawn no earlier than this before its hook's process begins. */
const DIALOG_LEAD_MS = 2000;
/** A dialog and its hook end at about the same time, and in either order. */
const LAG_MS = 250;
/** A subagent's dialog comes once its hook has gone. If none does, the subagent was stopped. */
const DIALOG_DUE_MS = 1500;
const HANDED_BACK = 'This prompt is open in its terminal, and only there can it be answered now.';

interface Prompt {
  hook: HeldHook;
  stage: 'unconfirmed' | 'confirmed' | 'shown' | 'ending';
  dialogId?: string;
  /** What we sent its hook, and whether the hook has passed that on. */
  sent?: { decision: Decision; at: number; printed: boolean };
  timer?: NodeJS.Timeout;
}

/** What is known of the terminal at this moment. */
export interface Evidence {
  waiting: boolean;
  mod?: { link: ModLink; report: Report };
  /** A mod may be about to connect. */
  modExpected?: boolean;
}

/**
 * The permission prompts of one terminal. Claude Code does not tell a hook that the person said yes in the terminal,
 * so each prompt is tied to evidence that it is still open, and shown only for as long as that holds.
 */
export class Prompts {
  /** While set, prompts end because we stopped the turn, and not because anybody answered. */
  stopping = false;
  readonly #session: SessionHandle;
  readonly #onChange: () => void;
  readonly #prompts = new Set<Prompt>();
  readonly #offers = new Offers(() => [...this.#prompts].filter(needsOffer).map(({ hook }) => hook.call.key));
  readonly #taken = new Awaited<Prompt>('Claude Code');
  #claimedDialogs: string[] = [];
  #evidence: Evidence = { waiting: false };

  constructor(session: SessionHandle, onChange: () => void) {
    this.#session = session;
    this.#onChange = onChange;
  }

  get anyShown(): boolean {
    return [...this.#prompts].some(({ stage }) => stage === 'shown');
  }

  add(hook: HeldHook): void {
    if (this.#offers.take(hook)) return;
    const prompt: Prompt = { hook, stage: 'unconfirmed' };
    this.#after(prompt, CONFIRM_MS, () => this.#end(prompt));
    hook.onLost = () => this.#lose(prompt);
    this.#prompts.add(prompt);
    this.review(this.#evidence);
  }

  review(evidence: Evidence): void {
    this.#evidence = evidence;
    for (const prompt of this.#prompts) {
      const open = this.#isOpen(prompt);
      if (this.#wasTaken(prompt, open)) {
        this.#taken.resolve(prompt);
        this.#end(prompt);
      } else if (prompt.stage === 'unconfirmed') {
        if (open) this.#show(prompt).catch(() => this.#end(prompt));
        else if (prompt.dialogId !== undefined) this.#end(prompt);
      } else if (!open && prompt.stage !== 'ending') {
        this.#closedInTerminal(prompt);
      }
    }
    this.#offers.review();
  }

  /** A hook outlives a terminal that was killed, so it is let go. If it is we who stop, it is left to reconnect. */
  close(terminalEnded: boolean): void {
    for (const { timer, hook } of this.#prompts) {
      clearTimeout(timer);
      hook.onLost = undefined;
      if (terminalEnded) hook.release();
    }
    if (terminalEnded) this.#offers.release();
    this.#prompts.clear();
    this.#taken.abandon();
  }

  #isOpen(prompt: Prompt): boolean {
    const { waiting, mod } = this.#evidence;
    const { payload, raisedAt } = prompt.hook.call;
    const dialog = this.#dialogOf(prompt);
    if (prompt.dialogId !== undefined) return waiting && dialog?.open === true;
    // Its dialog may be waiting for this hook, and only a mod can keep it answerable in the terminal meanwhile.
    if (payload.agent_id) return mod !== undefined;
    // After our restart a mod may yet connect, and show that this one was answered meanwhile.
    if (prompt.stage === 'unconfirmed' && prompt.hook.call.held && !mod && this.#evidence.modExpected) return false;
    // The main agent asks one thing at a time, so a newer prompt means that this one is over.
    return (
      waiting && ![...this.#prompts].some(({ hook: { call } }) => !call.payload.agent_id && call.raisedAt > raisedAt)
    );
  }

  /** A hook is not told its call's id. Its dialog is the first for the same thing that no other hook has. */
  #dialogOf(prompt: Prompt): Dialog | undefined {
    const dialogs = this.#evidence.mod?.report.dialogs ?? [];
    const { payload, raisedAt } = prompt.hook.call;
    if (prompt.dialogId === undefined) {
      const subject = subjectOf(payload.tool_input);
      const fitting = dialogs.filter(
        ({ id, tool, shownAt, ...dialog }) =>
          tool === payload.tool_name &&
          dialog.subject === subject &&
          shownAt > raisedAt - DIALOG_LEAD_MS &&
          !this.#claimedDialogs.includes(id),
      );
      prompt.dialogId = fitting.sort((a, b) => Math.abs(a.shownAt - raisedAt) - Math.abs(b.shownAt - raisedAt))[0]?.id;
      if (prompt.dialogId !== undefined)
        this.#claimedDialogs = [...this.#claimedDialogs.slice(-dialogs.length), prompt.dialogId];
    }
    return dialogs.find(({ id }) => id === prompt.dialogId);
  }

  #wasTaken({ hook, sent, dialogId }: Prompt, open: boolean): boolean {
    if (!sent?.printed) return false;
    const report = this.#evidence.mod?.report;
    const { agent_id: agentId } = hook.call.payload;
    // With no dialog, nothing else could have answered it.
    if (agentId && dialogId === undefined) return true;
    // To report a denial of something that runs would be the worst mistake, so that takes Claude Code's own word.
    // Its word on an allow comes only when the tool has finished.
    return report && sent.decision.behavior === 'deny' ? (report.decidedAt[agentId ?? ''] ?? 0) >= sent.at : !open;
  }

  async #show(prompt: Prompt): Promise<void> {
    const { hook } = prompt;
    const { payload, key, raisedAt, pid: hookPid } = hook.call;
    const { tool_name: tool, tool_input: input, permission_suggestions: suggestions, cwd, agent_id: agentId } = payload;
    prompt.stage = 'confirmed';
    clearTimeout(prompt.timer);
    if (agentId && needsOffer(prompt)) {
      const what = `${tool}: ${subjectOf(input)}`;
      await this.#evidence.mod?.link.order({ type: 'offer', tag: offerTag(key), what, agentId, hookPid });
    }
    hook.acknowledge();
    const ask = await askOf({ tool, input, suggestions, cwd }, (decision) => this.#deliver(prompt, decision));
    if (!this.#prompts.has(prompt) || prompt.stage !== 'confirmed') return;
    prompt.stage = 'shown';
    const subagent = agentId && (payload.agent_type ?? 'subagent');
    this.#session.report({ type: 'asked', ask: { ...ask, key, raisedAt, subagent } });
    this.#onChange();
  }

  async #deliver(prompt: Prompt, decision: Decision): Promise<void> {
    if (prompt.stage === 'ending') throw new Error('It had just been answered in its terminal.');
    if (!prompt.hook.isOpen) throw new Error(HANDED_BACK);
    const taken = this.#taken.expect(prompt);
    const sent = { decision, at: Date.now(), printed: false };
    prompt.sent = sent;
    void prompt.hook.decide(decision).then(() => {
      sent.printed = true;
      this.review(this.#evidence);
    });
    await taken;
  }

  #closedInTerminal(prompt: Prompt): void {
    const { hook, sent } = prompt;
    const answered = !this.stopping;
    prompt.stage = 'ending';
    if (sent) {
      this.#after(prompt, DIALOG_DUE_MS, () => this.#end(prompt));
      return;
    }
    // Claude Code ends the hook on a no, and leaves it be on a yes.
    const yes = hook.call.payload.tool_name === 'AskUserQuestion' ? 'answer' : 'allow';
    const handedBack = !hook.isOpen && hook.call.payload.agent_id;
    const how = (): 'allow' | 'deny' | 'answer' => (handedBack ? 'answer' : hook.isOpen ? yes : 'deny');
    this.#after(prompt, hook.isOpen ? LAG_MS : 0, () => this.#end(prompt, answered ? how() : undefined));
  }

  #lose(prompt: Prompt): void {
    if (prompt.stage === 'ending') return;
    if (prompt.stage !== 'shown') {
      this.#end(prompt);
      return;
    }
    this.#offers.review();
    const { key, payload } = prompt.hook.call;
    this.#after(prompt, LAG_MS, () => {
      this.#session.report({ type: 'out_of_reach', key, why: HANDED_BACK });
      if (payload.agent_id) this.#after(prompt, DIALOG_DUE_MS, () => prompt.dialogId ?? this.#end(prompt));
    });
  }

  #end(prompt: Prompt, inTerminal?: 'allow' | 'deny' | 'answer'): void {
    if (!this.#prompts.delete(prompt)) return;
    clearTimeout(prompt.timer);
    prompt.hook.release();
    this.#session.report({ type: 'settled', key: prompt.hook.call.key, inTerminal });
    this.#taken.reject(prompt, new Error('Claude Code did not take this answer: its terminal was first.'));
    this.#offers.review();
    this.#onChange();
  }

  #after(prompt: Prompt, milliseconds: number, run: () => void): void {
    clearTimeout(prompt.timer);
    prompt.timer = setTimeout(run, milliseconds);
  }
}

function needsOffer({ hook, dialogId }: Prompt): boolean {
  return hook.isOpen && hook.call.payload.agent_id !== undefined && dialogId === undefined;
}
