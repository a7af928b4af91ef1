import type { AgentContext, Controls, Runner, SessionHandle, StartedSession } from '../../../core/agent.ts';
import { limits } from '../../../protocol/limits.ts';
import { identityOf } from '../host.ts';
import { Headless, type Pool } from './headless.ts';

/** Starts Claude Code sessions, and ends their processes once they sit idle or there are too many. */
export class ClaudeRunner implements Runner, Pool {
  readonly #context: AgentContext;
  readonly #live = new Set<Headless>();
  #reaper?: NodeJS.Timeout;

  constructor(context: AgentContext) {
    this.#context = context;
  }

  async start({ cwd, mode, message, marks }: Parameters<Runner['start']>[0]): Promise<string> {
    const identity = { ...identityOf(crypto.randomUUID(), 'started'), ...marks, startMode: mode };
    const handle = this.#context.open(identity, {});
    const session = new Headless(this.#context, this, handle, { id: identity.id, cwd, mode }, false);
    handle.setControls(session.controls);
    await session.send(message);
    return identity.id;
  }

  adopt(saved: StartedSession, handle: SessionHandle): Controls {
    return new Headless(this.#context, this, handle, saved, true).controls;
  }

  update(session: Headless): void {
    if (session.hasProcess) this.#live.add(session);
    else this.#live.delete(session);
    this.#reap();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#live].map((session) => session.endProcess()));
    clearTimeout(this.#reaper);
  }

  #reap(): void {
    clearTimeout(this.#reaper);
    const [longestIdle] = [...this.#live]
      .filter(({ idleSince }) => idleSince !== undefined)
      .sort((a, b) => (a.idleSince ?? 0) - (b.idleSince ?? 0));
    if (!longestIdle) return;
    const due = this.#live.size > limits.runningSessions ? 0 : (longestIdle.idleSince ?? 0) + limits.idleChildMs;
    this.#reaper = setTimeout(() => void longestIdle.endProcess(), Math.max(due - Date.now(), 0));
  }
}
