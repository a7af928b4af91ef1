// Runs inside Claude Code. No hook waits for the daemon, so a stopped or hung one costs the agent nothing.
// Each event that a mod hears costs its caller some milliseconds, so none of these is raised by an ordinary tool call.
import { messageOf } from '../../../protocol/text.ts';
import { EFFORTS } from '../efforts.ts';
import { carryOut, keepStopped, recentCalls, releaseEffort } from './controls.ts';
import type { Engine, On } from './engine.ts';
import { socketPath } from './socket.js';
import { state } from './state.ts';
import type { Order, Report } from './wire.ts';

const REPORT_TIMEOUT_MS = 5000;
/** The longest that Claude Code lets a request last. The daemon answers sooner. */
const POLL_TIMEOUT_MS = 600_000;
const RECONNECT_MS = 1000;
/** Events come in bursts, which are sent as one report. */
const GATHER_MS = 15;
const NEW_SESSION_ID_MS = 500;
/** From a no at a dialog until its call has that as its result. */
const REFUSAL_MS = 200;

const instance = `${Date.now()}-${Math.random()}`;
let results: Report['results'] = [];
let connected = false;
let reportIsDue = false;
let reporting: Promise<void> = Promise.resolve();

async function post($: Engine, path: string, body: object, timeoutMs: number): Promise<string> {
  const init = { method: 'POST', socketPath, timeoutMs, body: JSON.stringify(body) };
  const { ok, text } = await $.http.fetch(`http://flybridge${path}`, init);
  if (!ok) throw new Error(text);
  return text;
}

async function sendReport($: Engine): Promise<void> {
  reportIsDue = false;
  const [sessionId, cwd, { transcriptPath }] = await Promise.all([$.session.id(), $.session.cwd(), $.session.info()]);
  const report: Report = { ...state.report(), instance, sessionId, cwd, transcriptPath, results };
  results = [];
  await post($, '/report', report, REPORT_TIMEOUT_MS);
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
    const orders: Order[] = JSON.parse(await post($, '/poll', { instance }, POLL_TIMEOUT_MS));
    for (const order of orders) void obey($, order);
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

function judgeClosedDialogs($: Engine): void {
  const dialogs = state.dialogsToJudge;
  if (dialogs.length === 0) return;
  $.clock.after(REFUSAL_MS, async () => {
    const calls = await recentCalls($);
    for (const dialog of dialogs) state.judge(dialog, calls);
    changed($);
  });
}

async function begin($: Engine): Promise<void> {
  state.mode = (await $.state.get({ plugin: 'engine', key: 'mode' })).value;
  state.effort.level = (await $.settings.read()).effortLevel;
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
      $.clock.after(NEW_SESSION_ID_MS, () => changed($));
    }
    return next(event);
  });
  on('session.state', ($, event, next) => {
    state.setStatus(event);
    judgeClosedDialogs($);
    changed($);
    return next(event);
  });
  on('session.stop', ($, event, next) => {
    state.heldByEsc ||= event.isTurnRunning;
    changed($);
    return next(event);
  });
  on('state.set', { plugin: 'engine', key: 'mode' }, ($, event, next) => {
    state.mode = event.value;
    changed($);
    return next(event);
  });
  on('session.append', { door: ['note', 'hook-context'] }, ($, event, next) => {
    state.append(event);
    changed($);
    return next(event);
  });
  on('turn.start', ($, event, next) => {
    state.startTurn(event);
    keepStopped($, event);
    changed($);
    return next(event);
  });
  on('turn.complete', ($, event, next) => {
    state.endTurn(event);
    changed($);
    return next(event);
  });
  on('command.run', { command: 'effort' }, async ($, event, next) => {
    await releaseEffort(
      $,
      EFFORTS.find((level) => level === event.args.trim()),
    );
    changed($);
    return next(event);
  });
  on('ui.render', { component: ['Ask', 'AskUserQuestion'] }, ($, event, next) => {
    if (state.showDialog(event.props)) {
      judgeClosedDialogs($);
      changed($);
    }
    return next(event);
  });
}
