import * as v from 'valibot';
import { OFFER_HEADER, OFFER_WITHDRAWN, offerTag } from '../plugin/offer.ts';
import type { HeldHook } from './held-hook.ts';

/** After our restart, a question's hook can reconnect before that of the prompt that it is about. */
const ORPHAN_MS = 2000;

const OfferInput = v.object({
  questions: v.strictTuple([v.object({ header: v.literal(OFFER_HEADER), question: v.string() })]),
});

/** The hooks of the mod's own questions (see plugin/offer.ts). Denying one is the only way to take its question down. */
export class Offers {
  readonly #questions = new Map<HeldHook, string>();
  readonly #wantedKeys: () => string[];

  /** `wantedKeys` gives the hooks that still need a question. */
  constructor(wantedKeys: () => string[]) {
    this.#wantedKeys = wantedKeys;
  }

  /** Returns false for a hook that is not about one of our questions. */
  take(hook: HeldHook): boolean {
    const { tool_name: tool, tool_input: input, agent_id: agentId } = hook.call.payload;
    if (tool !== 'AskUserQuestion' || agentId || !v.is(OfferInput, input)) return false;
    hook.acknowledge();
    hook.onLost = () => this.#questions.delete(hook);
    const hold = (): void => {
      if (hook.isOpen) this.#questions.set(hook, input.questions[0].question);
      this.review();
    };
    if (hook.call.held) setTimeout(hold, ORPHAN_MS).unref();
    else hold();
    return true;
  }

  review(): void {
    const tags = this.#wantedKeys().map(offerTag);
    for (const [hook, question] of this.#questions) {
      if (tags.some((tag) => question.includes(tag))) continue;
      void hook.decide({ behavior: 'deny', message: OFFER_WITHDRAWN });
      this.#questions.delete(hook);
    }
  }

  release(): void {
    for (const hook of this.#questions.keys()) hook.release();
  }
}
