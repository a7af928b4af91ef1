// What the mod does to its terminal for the daemon.
import { messageOf } from '../../../protocol/text.ts';
import type { Engine, Events, ToolUse } from './engine.ts';
import { HAND_BACK_SIGNAL, OFFER_HEADER, OFFER_WITHDRAWN } from './offer.ts';
import { state } from './state.ts';
import type { Instruction, Offer } from './wire.ts';

/** A prompt that has not been refused by then lies in Claude Code's own queue, until the running tool ends. */
const QUEUED_AFTER_MS = 700;
const ABORT_MS = 5000;
const STOP_SUBAGENT = 'Stop the subagent';

const offered = new Set<string>();
/** Messages that still lie in Claude Code's queue. */
const queued = new Set<{ text: string }>();
let stoppedTasks: string[] = [];
let stoppedMessages: string[] = [];
let usersEffortVariable: string | undefined;

function pause($: Engine, milliseconds: number): Promise<void> {
  return new Promise((resolve) => $.clock.after(milliseconds, resolve));
}

export async function carryOut($: Engine, instruction: Instruction): Promise<void> {
  if (instruction.type === 'submit') await submit($, instruction.text, instruction.steer);
  else if (instruction.type === 'stop') await stop($);
  else if (instruction.type === 'effort') await setEffort($, instruction.level);
  else if (instruction.type === 'offer') void offer($, instruction).catch(() => {});
  else throw new Error('This terminal has an older Flybridge plugin. Run /reload-plugins in it.');
}

async function submit($: Engine, text: string, steer: boolean): Promise<void> {
  if (text.trimStart().startsWith('/')) {
    throw new Error(
      'A Claude Code terminal takes no message that begins with "/" from Flybridge. Put a word before it.',
    );
  }
  const message = { text };
  queued.add(message);
  const entered = $.prompt.submit({ text, asUser: true, wait: !steer }).finally(() => queued.delete(message));
  const result = await Promise.race([entered, pause($, QUEUED_AFTER_MS)]);
  if (result?.drop) throw new Error(`Claude Code refused it: ${result.drop}`);
}

export async function recentCalls($: Engine): Promise<ToolUse[]> {
  return (await $.session.messages({ last: 50 })).flatMap(({ toolUses }) => toolUses);
}

/** An abort only moves a running shell command to the background, and leaves subagents be. */
async function stop($: Engine): Promise<void> {
  stoppedMessages = [...queued].map(({ text }) => text.trim());
  // Their turns begin at once or never. Later, the same words would be meant.
  $.clock.after(ABORT_MS, () => (stoppedMessages = []));
  const finished = (await recentCalls($)).filter(({ text }) => text !== undefined).map((call) => call.tool_use_id);
  const { turn } = state;
  if (turn) await $.turn.abort({ turnId: turn.id });
  for (let waited = 0; turn && state.turn === turn && waited < ABORT_MS; waited += 20) await pause($, 20);

  const cutShort = (await recentCalls($)).filter((call) => !finished.includes(call.tool_use_id));
  const shells = cutShort.flatMap(({ result }) => result?.backgroundTaskId ?? []);
  const subagents = (await $.agent.list()).filter(({ taskStatus }) => taskStatus === 'running').map(({ id }) => id);
  stoppedTasks = [...shells, ...subagents];
  for (const id of stoppedTasks) await $.tool.call({ tool: 'TaskStop', task_id: id });
  if (!turn) state.lastTurn = { outcome: 'stopped', endedAt: Date.now() };
}

/** The agent would carry on from the news that its task was stopped, or from a message that had not yet joined its turn. */
export function keepStopped($: Engine, { turnId, text, agentId }: Events['turn.start']): void {
  if (agentId) return;
  const byTask = text.startsWith('<task-notification>') && stoppedTasks.some((id) => text.includes(id));
  const byMessage = stoppedMessages.some((message) => text.includes(message));
  stoppedMessages = stoppedMessages.filter((message) => !text.includes(message));
  if (!byTask && !byMessage) return;
  $.clock.after(0, () => $.turn.abort({ turnId }).catch(() => {}));
}

/** By this process's environment, because /effort would save the level as the user's default. */
async function setEffort($: Engine, level: string): Promise<void> {
  if (!state.effort.byUs) usersEffortVariable = await $.env.get('CLAUDE_CODE_EFFORT_LEVEL');
  const { deny } = await $.env.set('CLAUDE_CODE_EFFORT_LEVEL', level);
  if (deny) throw new Error(`Claude Code refused it: ${deny}`);
  state.effort = { level, setAt: Date.now(), byUs: true };
}

/** The person is choosing in the terminal, and our variable would overrule them. */
export async function releaseEffort($: Engine, level: string | undefined): Promise<void> {
  if (state.effort.byUs) await $.env.set('CLAUDE_CODE_EFFORT_LEVEL', usersEffortVariable);
  state.effort = { level, setAt: Date.now(), byUs: false };
}

async function offer($: Engine, { tag, what, agentId, hookPid }: Offer): Promise<void> {
  if (offered.has(tag)) return;
  offered.add(tag);
  const options = ['Show its prompt', STOP_SUBAGENT];
  const choice = await $.ui
    .ask(`A subagent asks to use ${what} ${tag}\nAnswer it here?`, { header: OFFER_HEADER, options })
    .catch(messageOf);
  offered.delete(tag);
  if (choice.includes(OFFER_WITHDRAWN)) return;
  if (choice === STOP_SUBAGENT) await $.tool.call({ tool: 'TaskStop', task_id: agentId });
  // Straight to the hook, so that this works with the daemon gone.
  else await $.process.run(['/bin/sh', '-c', `kill -s ${HAND_BACK_SIGNAL.slice(3)} ${hookPid}`]);
}
