import type { SessionHandle } from '../../../core/agent.ts';
import { Awaited } from '../../../system/awaited.ts';
import { subjectOf } from '../conversation.ts';
import { askOf, type Decision } from '../permission.ts';
import { offerTag } from '../plugin/offer.ts';
import type { HookCall } from '../plugin/wire.ts';
import { DialogPairs, type Evidence, waitsUnseen } from './evidence.ts';
import type { HeldHook } from './held-hook.ts';
import { Offers } from './offers.ts';

/** How long a hook waits for the terminal's own word that its prompt is open. After a restart, the mod must reconnect first. */
const CONFIRM_MS = 5000;
/** A dialog and its hook end at about the same time, and in either order. */
const LAG_MS = 250;
/** A subagent's dialog comes once its hook has gone. If none does, the subagent was stopped. */
const DIALOG_DUE_MS = 1500;
/** How long the mod has to say which way a closed dialog went. */
const VERDICT_MS = 1500;
const HANDED_BACK = 'This prompt is open in its terminal, and only there can it be answered now.';

interface Prompt {
  hook: HeldHook;
  /** `closed` is over in the terminal and waits to learn how. `ending` is so too, but nobody there answered it. */
  stage: 'unconfirmed' | 'confirmed' | 'shown' | 'closed' | 'ending';
  /** What we sent its hook, and whether the hook has passed that on. */
  sent?: { decision: Decision; at: number; printed: boolean };
  timer?: NodeJS.Timeout;
}

type Verdict = 'allow' | 'deny' | 'answer';

/** The permission prompts of one terminal. Each is shown only for as long as there is evidence that it is open. */
export class Prompts {
  /** While set, prompts end because we stopped the turn, and not because anybody answered. */
  stopping = false;
  readonly #session: SessionHandle;
  readonly #onChange: () => void;
  readonly #prompts = new Set<Prompt>();
  readonly #dialogs = new DialogPairs();
  readonly #offers = new Offers(() =>
    [...this.#prompts].filter((prompt) => this.#needsOffer(prompt)).map(({ hook }) => hook.call.key),
  );
  readonly #taken = new Awaited<Prompt>('Claude Code');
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
    this.#dialogs.update(evidence.mod?.report.dialogs ?? [], this.#calls);
    for (const prompt of this.#prompts) this.#advance(prompt);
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

  get #calls(): HookCall[] {
    return [...this.#prompts].map(({ hook }) => hook.call);
  }

  #advance(prompt: Prompt): void {
    const { call } = prompt.hook;
    const open = this.#isOpen(prompt);
    if (this.#wasTaken(prompt, open)) {
      this.#taken.resolve(prompt);
      this.#end(prompt);
      return;
    }
    if (prompt.stage === 'unconfirmed') {
      if (open) this.#show(prompt).catch(() => this.#end(prompt));
      else if (this.#dialogs.has(call)) this.#end(prompt);
    } else if (!open && !isOver(prompt)) {
      this.#closedInTerminal(prompt);
    }
    const state = this.#dialogs.stateOf(call);
    if (prompt.stage === 'closed' && (state === 'allowed' || state === 'refused')) {
      this.#end(prompt, verdictOf(call, state === 'allowed'));
    }
  }

  #isOpen({ hook: { call }, stage }: Prompt): boolean {
    const { waiting, mod, modExpected } = this.#evidence;
    if (this.#dialogs.has(call)) return waiting && this.#dialogs.stateOf(call) === 'open';
    // After our restart a mod may yet connect, and show that this one was answered meanwhile.
    if (stage === 'unconfirmed' && call.held && !mod && modExpected) return false;
    return waitsUnseen(call, this.#calls, this.#evidence);
  }

  #wasTaken({ hook: { call }, sent }: Prompt, open: boolean): boolean {
    if (!sent?.printed) return false;
    const report = this.#evidence.mod?.report;
    const { agent_id: agentId } = call.payload;
    const undrawn = !this.#dialogs.has(call);
    // With no dialog, nothing else could have answered it.
    if (agentId && undrawn) return true;
    if (!report) return !open;
    // To report a denial of something that runs would be the worst mistake, so that takes Claude Code's own word.
    if (sent.decision.behavior === 'deny') return (report.decidedAt[agentId ?? ''] ?? 0) >= sent.at;
    // Its word on an allow comes only when the tool has finished. But one in a queue had no other answer.
    return !open || (undrawn && this.#prompts.size > 1);
  }

  #needsOffer({ hook }: Prompt): boolean {
    return hook.isOpen && hook.call.payload.agent_id !== undefined && !this.#dialogs.has(hook.call);
  }

  async #show(prompt: Prompt): Promise<void> {
    const { hook } = prompt;
    const { payload, key, raisedAt, pid: hookPid } = hook.call;
    const { tool_name: tool, tool_input: input, permission_suggestions: suggestions, cwd, agent_id: agentId } = payload;
    prompt.stage = 'confirmed';
    clearTimeout(prompt.timer);
    if (agentId && this.#needsOffer(prompt)) {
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
    if (isOver(prompt)) throw new Error('It had just been answered in its terminal.');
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
    const { call } = hook;
    const drawn = this.#dialogs.has(call);
    // With no dialog of its own while the terminal still waits, it has only been lost from view.
    const answered = !sent && !this.stopping && (drawn || !this.#evidence.waiting);
    prompt.stage = answered ? 'closed' : 'ending';
    if (!answered) this.#after(prompt, sent ? VERDICT_MS : 0, () => this.#end(prompt));
    else if (call.payload.agent_id) this.#end(prompt, 'answer');
    // Claude Code ends the hook on a plain no. It leaves it be on a yes, and also on a no with words.
    else if (!hook.isOpen) this.#end(prompt, 'deny');
    else this.#after(prompt, drawn ? VERDICT_MS : LAG_MS, () => this.#end(prompt, 'answer'));
  }

  #lose(prompt: Prompt): void {
    if (prompt.stage === 'closed') this.#end(prompt, 'deny');
    if (isOver(prompt)) return;
    if (prompt.stage !== 'shown') {
      this.#end(prompt);
      return;
    }
    this.#offers.review();
    const { call } = prompt.hook;
    this.#after(prompt, LAG_MS, () => {
      this.#session.report({ type: 'out_of_reach', key: call.key, why: HANDED_BACK });
      if (call.payload.agent_id) this.#after(prompt, DIALOG_DUE_MS, () => this.#dialogs.has(call) || this.#end(prompt));
    });
  }

  #end(prompt: Prompt, inTerminal?: Verdict): void {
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

function isOver({ stage }: Prompt): boolean {
  return stage === 'closed' || stage === 'ending';
}

function verdictOf({ payload }: HookCall, yes: boolean): Verdict {
  if (!yes) return 'deny';
  return payload.tool_name === 'AskUserQuestion' ? 'answer' : 'allow';
}
