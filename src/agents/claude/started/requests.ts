import type { SessionHandle } from '../../../core/agent.ts';
import { messageOf } from '../../../protocol/text.ts';
import { askOf, type Decision } from '../permission.ts';
import type { Stream, StreamEvent } from './stream.ts';

/** The permission prompts of one session that we started. */
export class Requests {
  readonly #session: SessionHandle;
  readonly #cwd: string;
  readonly #modeAfterPlan: () => string;
  readonly #waiting = new Set<string>();

  /** An approved plan goes on in `modeAfterPlan`, whatever the user's terminals default to. */
  constructor(session: SessionHandle, cwd: string, modeAfterPlan: () => string) {
    this.#session = session;
    this.#cwd = cwd;
    this.#modeAfterPlan = modeAfterPlan;
  }

  async raise(event: Extract<StreamEvent, { type: 'control_request' }>, stream: Stream): Promise<void> {
    const { request_id: key, request } = event;
    const { tool_name: tool, input, permission_suggestions: suggested, suppress_always_allow_rule: onlyOnce } = request;
    const deliver = async (decision: Decision): Promise<void> => {
      if (decision.behavior === 'allow' && tool === 'ExitPlanMode') {
        decision.updatedPermissions = [{ type: 'setMode', mode: this.#modeAfterPlan(), destination: 'session' }];
      }
      await stream.decide(key, decision);
      this.#waiting.delete(key);
    };
    this.#waiting.add(key);
    try {
      const ask = await askOf({ tool, input, suggestions: onlyOnce ? [] : suggested, cwd: this.#cwd }, deliver);
      const subagent = request.agent_id && 'subagent';
      if (this.#waiting.has(key)) this.#session.report({ type: 'asked', ask: { ...ask, key, subagent } });
    } catch (error) {
      const message = `Flybridge could not show this: ${messageOf(error)}`;
      await deliver({ behavior: 'deny', message }).catch(() => {});
    }
  }

  withdraw(key: string): void {
    this.#waiting.delete(key);
    this.#session.report({ type: 'settled', key });
  }

  withdrawAll(): void {
    for (const key of this.#waiting) this.withdraw(key);
  }
}
