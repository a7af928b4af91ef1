import type { Activity } from '../../../protocol/views.ts';
import { type Block, entriesOf, isInterruption, subjectOf } from '../conversation.ts';
import type { Events, Step } from './engine.ts';
import type { Call, Report } from './wire.ts';

const KEPT_ACTIVITY = 60;
const KEPT_CALLS = 200;
const KEPT_CLOSED = 40;
/** What the mod may send in one request is limited. */
const ACTIVITY_A_REPORT = 12;

/** A `tool.run` hook would keep these from moving to the background, so their start is not heard. */
export const UNWATCHED_TOOLS = ['WebFetch', 'WebSearch'];

function textOf({ content }: Block): string {
  return typeof content === 'string' ? content.slice(0, 400) : '';
}

/** What the mod knows of its terminal. It is kept here, and not in the daemon, because this is where it stays true. */
export class TerminalState {
  cwd = '';
  mode?: string;
  status = 'idle';
  waitingFor?: string;
  turn?: { id: string; startedAt: number; interrupted: boolean };
  lastTurn: Report['lastTurn'];
  /** What Claude Code would use, and what Flybridge has asked for in its place. */
  ownEffort?: string | null;
  chosenEffort?: string;
  readonly calls = new Map<string, Call>();
  /** Set while a stop is under way: shell commands that the abort has pushed into the background. */
  orphanedTasks?: string[];
  #closed: Report['closed'] = [];
  #activity: Activity[] = [];
  #activityCount = 0;
  #stepped = false;

  /** /clear and /resume begin another conversation in the same process. */
  forgetConversation(): void {
    this.lastTurn = undefined;
    this.#activity = [];
  }

  setStatus({ status, waitingFor }: Events['session.state']): void {
    this.status = status;
    this.waitingFor = waitingFor;
    if (status === 'waiting') return;
    for (const call of this.calls.values()) {
      if (call.shown && UNWATCHED_TOOLS.includes(call.tool)) this.close(call.id, 'unknown');
    }
  }

  startTurn({ turnId, agentId }: Events['turn.start']): void {
    if (!agentId) this.turn = { id: turnId, startedAt: Date.now(), interrupted: false };
  }

  endTurn({ reason, agentId }: Events['turn.complete']): void {
    for (const call of this.calls.values()) if (call.agentId === agentId) this.close(call.id, 'cancelled');
    if (agentId) return;
    // A no at a dialog ends the turn as if it had been answered.
    const stopped = reason === 'aborted' || this.turn?.interrupted;
    this.lastTurn = { outcome: stopped ? 'stopped' : reason === 'answer' ? 'done' : 'error', endedAt: Date.now() };
    this.turn = undefined;
  }

  /** Returns the step to run. Nothing is saved, so the user's default stays as it is. */
  step(step: Step): Step {
    if (step.agentId) return step;
    const own = step.effort === undefined ? null : String(step.effort);
    // The user has since chosen in the terminal, which wins.
    if (this.#stepped && own !== this.ownEffort) this.chosenEffort = undefined;
    this.#stepped = true;
    this.ownEffort = own;
    return this.chosenEffort && own !== null ? { ...step, effort: this.chosenEffort } : step;
  }

  open({ tool, input, tool_use_id: id, agentId }: Events['tool.check']): void {
    if (!id || this.calls.size >= KEPT_CALLS) return;
    this.calls.set(id, { id, tool, subject: subjectOf(input), agentId, checkedAt: Date.now(), shown: false });
  }

  close(id: string, how: Report['closed'][number]['how']): void {
    if (this.calls.delete(id)) this.#closed = [...this.#closed.slice(1 - KEPT_CLOSED), { id, how }];
  }

  append({ door, agentId, message }: Events['session.append']): void {
    for (const block of message.content) {
      if (block.type === 'tool_result') this.#takeResult(block);
      if (this.turn && !agentId && isInterruption(block)) this.turn.interrupted = true;
    }
    if (agentId || message.isMeta || (door !== 'prompt' && door !== 'response')) return;
    for (const entry of entriesOf(message.role, message.content, this.cwd)) this.note(entry);
  }

  note(entry: Pick<Activity, 'kind' | 'text'>): void {
    this.#activity.push({ ...entry, number: ++this.#activityCount, at: Date.now() });
    if (this.#activity.length > KEPT_ACTIVITY) this.#activity.shift();
  }

  hasActivityAfter(number: number): boolean {
    return (this.#activity.at(-1)?.number ?? 0) > number;
  }

  report(activityAfter: number): Omit<Report, 'instance' | 'sessionId' | 'results'> {
    return {
      cwd: this.cwd,
      mode: this.mode,
      effort: this.ownEffort === null ? null : (this.chosenEffort ?? this.ownEffort),
      status: this.status,
      waitingFor: this.waitingFor,
      turnStartedAt: this.turn?.startedAt,
      lastTurn: this.lastTurn,
      calls: [...this.calls.values()],
      closed: this.#closed,
      activityAfter,
      activity: this.#activity.filter(({ number }) => number > activityAfter).slice(0, ACTIVITY_A_REPORT),
    };
  }

  #takeResult(block: Block): void {
    const id = block.tool_use_id ?? '';
    const text = textOf(block);
    const rejected =
      !this.orphanedTasks && /^(The user doesn't want to proceed|Permission for this tool use was denied)/.test(text);
    const unwatched = UNWATCHED_TOOLS.includes(this.calls.get(id)?.tool ?? '');
    this.close(id, rejected ? 'rejected' : unwatched ? 'unknown' : 'cancelled');
    const task = /background(?:ed)?[^.]* ID: (\w+)/.exec(text)?.[1];
    if (task) this.orphanedTasks?.push(task);
  }
}
