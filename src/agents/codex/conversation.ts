import type { Controls, Message, SessionHandle } from '../../core/agent.ts';
import type { Answer } from '../../protocol/app.ts';
import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import { Approvals } from './approvals.ts';
import { isPlanning, restingStatus, settingsOf } from './facts.ts';
import { activityOf } from './items.ts';
import type { Item, Model } from './schemas.ts';
import type { Thread, ThreadListener } from './thread.ts';
import { interrupt, setEffort, startTurn, steer } from './turns.ts';

const REMEMBERED_ITEMS = 2000;

/** One session: a thread, and the threads of its subagents. */
export class Conversation implements ThreadListener {
  readonly approvals: Approvals;
  /** The main thread first. Empty while a session that we started is not loaded. */
  threads: Thread[] = [];
  models: Model[] = [];
  /** Items and turns that ended before this are already in the session's activity. */
  knownUpTo = 0;
  /** Gives the main thread, loading it if need be. */
  readonly #load: () => Promise<Thread>;
  readonly #session: SessionHandle;
  readonly #shown = new Set<string>();
  #firstPrompt = '';
  #planKey?: string;
  #ending?: { turnId: string; at: number };

  constructor(session: SessionHandle, load: () => Promise<Thread>) {
    this.#session = session;
    this.#load = load;
    this.approvals = new Approvals(session);
  }

  readonly controls: Controls = {
    takesImages: true,
    send: async (message) => startTurn(await this.#load(), message),
    steer: async (message) => this.#steer(await this.#load(), message),
    stop: () => this.#stop(),
    setEffort: async (level) => {
      const main = await this.#load();
      await setEffort(main, level);
      this.threadChanged(main);
    },
  };

  drop(thread: Thread): void {
    this.approvals.withdraw(thread);
    const [main] = this.threads;
    this.threads = thread === main ? [] : this.threads.filter((other) => other !== thread);
    if (main && thread !== main) this.threadChanged(main);
  }

  threadChanged(thread: Thread): void {
    const [main] = this.threads;
    if (!main) return;
    const { info, turn } = main;
    const running = this.threads.some(({ isRunning }) => isRunning);
    const title = this.#titleOf(main);
    const facts = { cwd: info.cwd, ...(title && { title }), ...settingsOf(main, this.models) };
    if (turn?.error && !running && !this.#isOld(turn.completedAt) && this.#isNew(turn.id)) {
      this.#session.report({ type: 'activity', kind: 'error', text: turn.error.message });
    }
    this.#session.report({
      type: 'state',
      status: running ? 'working' : restingStatus(main),
      at: running ? undefined : this.#endOf(main),
      facts,
    });
    this.#offerPlan(main);
    if (!thread.isRunning) this.approvals.withdraw(thread);
  }

  itemSeen(thread: Thread, item: Item, ended: boolean): void {
    if (ended) this.approvals.itemEnded(item);
    const entry = thread === this.threads[0] ? activityOf(item, thread.info.cwd) : undefined;
    if (!entry || (entry.kind === 'agent' && !ended) || (item.startedAtMs ?? Date.now()) < this.knownUpTo) return;
    if (!this.#isNew(item.id)) return;
    this.#session.report({ type: 'activity', ...entry, at: item.startedAtMs ?? undefined });
    if (entry.kind !== 'user' || this.#firstPrompt) return;
    this.#firstPrompt = entry.text.slice(0, limits.titleChars);
    this.#session.report({ type: 'state', facts: { title: this.#titleOf(thread) } });
  }

  #titleOf({ info }: Thread): string {
    return oneLine(info.name || info.preview || this.#firstPrompt, limits.derivedTitleChars);
  }

  #isOld(seconds: number | null | undefined): boolean {
    return typeof seconds === 'number' && seconds * 1000 + 999 < this.knownUpTo;
  }

  #isNew(id: string): boolean {
    if (this.#shown.has(id)) return false;
    this.#shown.add(id);
    if (this.#shown.size > REMEMBERED_ITEMS) this.#shown.delete(this.#shown.values().next().value ?? '');
    return true;
  }

  /** Codex gives whole seconds. Two turns that end in the same one must still be told apart. */
  #endOf({ turn }: Thread): number | undefined {
    if (!turn?.completedAt || this.#isOld(turn.completedAt)) return undefined;
    if (this.#ending?.turnId !== turn.id) {
      this.#ending = { turnId: turn.id, at: Math.max(turn.completedAt * 1000, (this.#ending?.at ?? 0) + 1) };
    }
    return this.#ending.at;
  }

  /** Codex does not ask about a plan: its turn just ends with one, and its terminal offers to go ahead. So do we. */
  #offerPlan(main: Thread): void {
    const waits = !main.isRunning && main.turn?.status === 'completed' && isPlanning(main);
    const plan = waits ? [...main.items.values()].findLast(({ type }) => type === 'plan') : undefined;
    if (plan?.id === this.#planKey) return;
    if (this.#planKey) this.#session.report({ type: 'settled', key: this.#planKey });
    this.#planKey = plan?.id;
    if (!plan) return;
    const respond = async (answer: Answer): Promise<void> => {
      const text = answer.decision === 'deny' ? answer.note : 'Implement the plan.';
      if (text)
        await startTurn(await this.#load(), { text, images: [] }, answer.decision === 'deny' ? 'plan' : 'default');
    };
    const action = { kind: 'plan', plan: plan.text ?? '' } as const;
    this.#session.report({
      type: 'asked',
      ask: { key: plan.id, action, input: plan, can: { allow: true, deny: true, note: true }, respond },
    });
  }

  /** With only subagents at work there is no turn to join, so the message begins one. */
  #steer(main: Thread, message: Message): Promise<void> {
    return main.isRunning ? steer(main, message) : startTurn(main, message);
  }

  async #stop(): Promise<void> {
    this.approvals.stopping = true;
    try {
      await Promise.all(this.threads.filter(({ isRunning }) => isRunning).map(interrupt));
    } finally {
      this.approvals.stopping = false;
    }
  }
}
