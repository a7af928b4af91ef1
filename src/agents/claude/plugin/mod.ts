// Runs inside Claude Code. No hook waits for the daemon, so a stopped or hung one costs the agent nothing.
import { messageOf } from '../../../protocol/text.ts';
import type { Engine, On } from './engine.ts';
import { HAND_BACK_SIGNAL, OFFER_HEADER, offerTag } from './offer.ts';
import { socketPath } from './socket.js';
import { TerminalState } from './state.ts';
import type { Instruction, Order, Report, ReportReply } from './wire.ts';

const REPORT_TIMEOUT_MS = 5000;
/** The longest that Claude Code lets a request last. The daemon answers sooner. */
const POLL_TIMEOUT_MS = 600_000;
const RECONNECT_MS = 1000;
/** Events come in bursts, which are sent as one report. */
const GATHER_MS = 15;
/** A prompt that has not been refused by then lies in Claude Code's own queue, until the running tool ends. */
const QUEUED_AFTER_MS = 700;
const STOP_SUBAGENT = 'Stop the subagent';

const state = new TerminalState();
const instance = `${Date.now()}-${Math.random()}`;
const offered = new Set<string>();
let results: Report['results'] = [];
let activityUpTo = 0;
let connected = false;
let reportIsDue = false;
let reporting: Promise<void> = Promise.resolve();

function pause($: Engine, milliseconds: number): Promise<void> {
  return new Promise((resolve) => $.clock.after(milliseconds, resolve));
}

async function post<Reply>($: Engine, path: string, body: object, timeoutMs: number): Promise<Reply> {
  const init = { method: 'POST', socketPath, timeoutMs, body: JSON.stringify(body) };
  const { ok, text } = await $.http.fetch(`http://flybridge${path}`, init);
  if (!ok) throw new Error(text);
  return JSON.parse(text);
}

async function sendReport($: Engine): Promise<void> {
  reportIsDue = false;
  const sessionId = await $.session.id();
  const { transcriptPath } = await $.session.info();
  state.cwd = await $.session.cwd();
  const report: Report = { ...state.report(activityUpTo), instance, sessionId, transcriptPath, results };
  results = [];
  ({ activityUpTo } = await post<ReportReply>($, '/report', report, REPORT_TIMEOUT_MS));
  if (state.hasActivityAfter(activityUpTo)) changed($);
}

/** One at a time, so that they arrive in order. */
function report($: Engine): Promise<void> {
  reporting = reporting.catch(() => {}).then(() => sendReport($));
  return reporting;
}

function changed($: Engine): void {
  if (!connected || reportIsDue) return;
  reportIsDue = true;
  $.clock.after(GATHER_MS, () => report($).catch(() => $.clock.after(RECONNECT_MS, () => changed($))));
}

/** The open poll brings orders, and its end tells the daemon that this process has gone. */
async function listen($: Engine): Promise<void> {
  try {
    connected = true;
    await report($);
    for (const order of await post<Order[]>($, '/poll', { instance }, POLL_TIMEOUT_MS)) void obey($, order);
  } catch {
    connected = false;
  }
  $.clock.after(connected ? 0 : RECONNECT_MS, () => listen($));
}

async function obey($: Engine, order: Order): Promise<void> {
  let error: string | undefined;
  try {
    if (Date.now() > order.deadline) throw new Error('It arrived too late, and was dropped.');
    await carryOut($, order);
  } catch (cause) {
    error = messageOf(cause);
  }
  results.push({ id: order.id, error });
  changed($);
}

async function carryOut($: Engine, instruction: Instruction): Promise<void> {
  if (instruction.type === 'submit') await submit($, instruction.text, instruction.steer);
  else if (instruction.type === 'stop') await stop($);
  else if (instruction.type === 'effort') state.chosenEffort = instruction.level;
  else if (instruction.type === 'offer') void offer($, instruction.callId, instruction.hookPid).catch(() => {});
  else throw new Error('This terminal has an older Flybridge plugin. Run /reload-plugins in it.');
}

async function submit($: Engine, text: string, steer: boolean): Promise<void> {
  const entered = $.prompt.submit({ text, asUser: true, wait: !steer });
  const result = await Promise.race([entered, pause($, QUEUED_AFTER_MS)]);
  if (result?.drop) throw new Error(`Claude Code refused it: ${result.drop}`);
  if (steer) state.note({ kind: 'user', text });
}

/** An abort only moves a running shell command to the background, and leaves subagents be. */
async function stop($: Engine): Promise<void> {
  const tasks: string[] = [];
  state.orphanedTasks = tasks;
  try {
    const turn = state.turn;
    if (turn) await $.turn.abort({ turnId: turn.id });
    for (let waited = 0; turn && state.turn === turn && waited < REPORT_TIMEOUT_MS; waited += 20) await pause($, 20);
    const subagents = (await $.agent.list()).filter(({ taskStatus }) => taskStatus === 'running');
    for (const id of [...tasks, ...subagents.map((agent) => agent.id)])
      await $.tool.call({ tool: 'TaskStop', task_id: id });
    if (!turn) state.lastTurn = { outcome: 'stopped', endedAt: Date.now() };
  } finally {
    state.orphanedTasks = undefined;
  }
}

async function offer($: Engine, callId: string, hookPid: number): Promise<void> {
  const call = state.calls.get(callId);
  if (!call || call.shown || offered.has(callId)) return;
  offered.add(callId);
  const question = `A subagent asks to use ${call.tool}: ${call.subject} ${offerTag(callId)}\nAnswer it here?`;
  const choice = await $.ui
    .ask(question, { header: OFFER_HEADER, options: ['Show its prompt', STOP_SUBAGENT] })
    .catch(() => undefined);
  offered.delete(callId);
  if (!state.calls.has(callId) || call.shown) return;
  if (choice === STOP_SUBAGENT && call.agentId) await $.tool.call({ tool: 'TaskStop', task_id: call.agentId });
  // Straight to the hook, so that this works with the daemon gone.
  else await $.process.run(['/bin/sh', '-c', `kill -s ${HAND_BACK_SIGNAL.slice(3)} ${hookPid}`]);
}

async function begin($: Engine): Promise<void> {
  state.mode = (await $.state.get({ plugin: 'engine', key: 'mode' })).value;
  state.ownEffort ??= (await $.settings.read()).effortLevel;
}

export function register(on: On): void {
  on('session.start', ($, event, next) => {
    // Programs that run Claude Code headless, Flybridge among them, hear from it directly.
    if (event.isInteractive)
      void begin($)
        .catch(() => {})
        .then(() => listen($));
    return next(event);
  });
  on('session.end', ($, event, next) => {
    if (event.reason === 'clear' || event.reason === 'resume') {
      state.forgetConversation();
      // By then the session has its new id.
      $.clock.after(QUEUED_AFTER_MS, () => changed($));
    }
    return next(event);
  });
  on('session.state', ($, event, next) => {
    state.setStatus(event);
    changed($);
    return next(event);
  });
  on('state.set', { plugin: 'engine', key: 'mode' }, ($, event, next) => {
    state.mode = event.value;
    changed($);
    return next(event);
  });
  on('session.append', { door: ['prompt', 'response', 'tool-result', 'note'] }, ($, event, next) => {
    state.append(event);
    changed($);
    return next(event);
  });
  on('turn.start', ($, event, next) => {
    state.startTurn(event);
    changed($);
    return next(event);
  });
  on('turn.complete', ($, event, next) => {
    state.endTurn(event);
    changed($);
    return next(event);
  });
  on('turn.step', async function* (_, step, next) {
    return yield* next(state.step(step));
  });
  on('tool.check', ($, event, next) => {
    state.open(event);
    changed($);
    return next(event);
  });
  on('tool.run', { tool: /^(?!WebFetch$|WebSearch$)/ }, ($, event, next) => {
    state.close(event.tool_use_id, 'ran');
    changed($);
    return next(event);
  });
  on('ui.render', { component: 'Ask' }, ($, event, next) => {
    const call = state.calls.get(event.props.tool_use_id);
    if (call && !call.shown) {
      call.shown = true;
      changed($);
    }
    return next(event);
  });
}
