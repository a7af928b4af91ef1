import * as v from 'valibot';
import type { SessionHandle } from '../../../core/agent.ts';
import { Awaited } from '../../../system/awaited.ts';
import { subjectOf } from '../conversation.ts';
import { askOf, type Decision } from '../permission.ts';
import { OFFER_HEADER, offerTag } from '../plugin/offer.ts';
import type { Call, Report } from '../plugin/wire.ts';
import type { HeldHook } from './held-hook.ts';
import type { ModLink } from './mod-link.ts';

/** How long a hook waits for the terminal's own word that its prompt is open. After a restart, the mod must reconnect first. */
const CONFIRM_MS = 5000;
/** Esc ends the hook a moment before the terminal reports why. */
const LOST_HOOK_MS = 300;
const HANDED_BACK = 'This prompt is open in its terminal, and only there can it be answered now.';

const Offer = v.object({
  questions: v.strictTuple([v.object({ header: v.literal(OFFER_HEADER), question: v.string() })]),
});

type Ending = Report['closed'][number]['how'];

interface Prompt {
  hook: HeldHook;
  /** With a mod, the call that it is about. Without, only the terminal's status tells when it is over. */
  callId?: string;
  confirmed: boolean;
  shown: boolean;
  timer?: NodeJS.Timeout;
}

/** What is known of the terminal at this moment. */
export interface Evidence {
  waiting: boolean;
  mod?: { link: ModLink; report: Report };
}

/**
 * The permission prompts of one terminal. Claude Code does not tell a hook that the person answered in the terminal,
 * so each prompt is tied to evidence that it is still open, and shown only for as long as that holds.
 */
export class Prompts {
  readonly #session: SessionHandle;
  readonly #onChange: () => void;
  readonly #prompts = new Set<Prompt>();
  /** The hooks of the mod's own questions, held so that each can be taken down when it is no longer needed. */
  readonly #offers = new Map<HeldHook, string>();
  readonly #endings = new Awaited<Prompt, Ending>('Claude Code');
  #evidence: Evidence = { waiting: false };

  constructor(session: SessionHandle, onChange: () => void) {
    this.#session = session;
    this.#onChange = onChange;
  }

  get anyShown(): boolean {
    return [...this.#prompts].some(({ shown }) => shown);
  }

  add(hook: HeldHook): void {
    const { tool_name: tool, tool_input: input, agent_id: agentId } = hook.call.payload;
    if (tool === 'AskUserQuestion' && !agentId && v.is(Offer, input)) {
      this.#offers.set(hook, input.questions[0].question);
      hook.onLost = () => this.#offers.delete(hook);
      hook.acknowledge();
    } else {
      const prompt: Prompt = { hook, confirmed: false, shown: false };
      prompt.timer = setTimeout(() => this.#end(prompt, 'unknown'), CONFIRM_MS);
      hook.onLost = () => this.#lose(prompt);
      this.#prompts.add(prompt);
    }
    this.review(this.#evidence);
  }

  review(evidence: Evidence): void {
    this.#evidence = evidence;
    const report = evidence.mod?.report;
    for (const prompt of this.#prompts) {
      if (!prompt.confirmed) this.#confirm(prompt);
      else if (!report || !prompt.callId) this.#endUnless(evidence.waiting, prompt, 'unknown');
      else {
        const { callId } = prompt;
        const how = report.closed.find(({ id }) => id === callId)?.how ?? 'unknown';
        this.#endUnless(
          report.calls.some(({ id }) => id === callId),
          prompt,
          how,
        );
      }
    }
    for (const [hook, question] of this.#offers) {
      if (!report || report.calls.some(({ id, shown }) => !shown && question.includes(offerTag(id)))) continue;
      hook.finish({ behavior: 'deny', message: 'No longer needed.' } satisfies Decision);
      this.#offers.delete(hook);
    }
  }

  /** A hook outlives a terminal that was killed, so it is let go. If it is we who stop, it is left to reconnect. */
  close(terminalEnded: boolean): void {
    for (const { timer, hook } of this.#prompts) {
      clearTimeout(timer);
      hook.onLost = undefined;
      if (terminalEnded) hook.finish();
    }
    if (terminalEnded) for (const hook of this.#offers.keys()) hook.finish();
    this.#prompts.clear();
    this.#endings.abandon();
  }

  #confirm(prompt: Prompt): void {
    const { mod, waiting } = this.#evidence;
    const { payload, callId, raisedAt } = prompt.hook.call;
    if (mod) {
      prompt.callId = this.#callFor(prompt, mod.report.calls)?.id;
      if (!prompt.callId) {
        this.#endUnless(callId === undefined, prompt, 'unknown');
        return;
      }
    } else {
      // A subagent's dialog may be waiting for this hook, and only a mod can keep it answerable in the terminal.
      if (callId !== undefined || payload.agent_id || !waiting) return;
      // The main agent asks one thing at a time, so of two prompts the older one is over.
      const other = [...this.#prompts].find(({ confirmed }) => confirmed);
      if (other) this.#end(other.hook.call.raisedAt < raisedAt ? other : prompt, 'unknown');
      if (!this.#prompts.has(prompt)) return;
    }
    prompt.confirmed = true;
    clearTimeout(prompt.timer);
    this.#show(prompt).catch(() => this.#end(prompt, 'unknown'));
  }

  /** A hook is not told its call's id. It is one of that tool and agent, checked before the hook began. */
  #callFor({ hook: { call } }: Prompt, calls: Call[]): Call | undefined {
    if (call.callId !== undefined) return calls.find(({ id }) => id === call.callId);
    const { tool_name: tool, tool_input: input, agent_id: agentId } = call.payload;
    const taken = [...this.#prompts].map(({ callId }) => callId);
    const candidates = calls.filter(
      (each) =>
        each.tool === tool && each.agentId === agentId && each.checkedAt <= call.raisedAt && !taken.includes(each.id),
    );
    return candidates.find(({ subject }) => subject === subjectOf(input)) ?? candidates[0];
  }

  async #show(prompt: Prompt): Promise<void> {
    const { hook, callId } = prompt;
    const { payload, key, raisedAt, pid } = hook.call;
    if (payload.agent_id && callId) await this.#evidence.mod?.link.order({ type: 'offer', callId, hookPid: pid });
    hook.acknowledge(callId);
    const { tool_name: tool, tool_input: input, permission_suggestions: suggestions, cwd } = payload;
    const ask = await askOf({ tool, input, suggestions, cwd }, (decision) => this.#deliver(prompt, decision));
    if (!this.#prompts.has(prompt)) return;
    prompt.shown = true;
    const subagent = payload.agent_id && (payload.agent_type ?? 'subagent');
    this.#session.report({ type: 'asked', ask: { ...ask, key, raisedAt, subagent } });
    this.#onChange();
  }

  async #deliver(prompt: Prompt, decision: Decision): Promise<void> {
    if (!prompt.hook.isOpen) throw new Error(HANDED_BACK);
    const ending = this.#endings.expect(prompt);
    prompt.hook.finish(decision);
    const how = await ending;
    if (how === 'ran' && decision.behavior === 'deny') throw new Error('It had just been allowed in its terminal.');
    if (how === 'rejected' && decision.behavior === 'allow')
      throw new Error('It had just been denied in its terminal.');
    if (how === 'cancelled' && decision.behavior === 'allow')
      throw new Error('Claude Code did not run it: the call was withdrawn or blocked.');
  }

  #lose(prompt: Prompt): void {
    this.#endUnless(prompt.shown, prompt, 'unknown');
    if (!prompt.shown) return;
    const { key } = prompt.hook.call;
    prompt.timer = setTimeout(
      () => this.#session.report({ type: 'out_of_reach', key, why: HANDED_BACK }),
      LOST_HOOK_MS,
    );
  }

  #endUnless(open: boolean, prompt: Prompt, how: Ending): void {
    if (!open) this.#end(prompt, how);
  }

  #end(prompt: Prompt, how: Ending): void {
    if (!this.#prompts.delete(prompt)) return;
    clearTimeout(prompt.timer);
    const { key, payload } = prompt.hook.call;
    const yes = payload.tool_name === 'AskUserQuestion' ? 'answer' : 'allow';
    const inTerminal = ({ ran: yes, rejected: 'deny', cancelled: undefined, unknown: 'answer' } as const)[how];
    prompt.hook.finish();
    this.#session.report({ type: 'settled', key, inTerminal });
    this.#endings.resolve(prompt, how);
    this.#onChange();
  }
}
