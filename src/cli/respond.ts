import type { Answer } from '../protocol/app.ts';
import { oneLine } from '../protocol/text.ts';
import type { Question, RequestView } from '../protocol/views.ts';
import { type Connection, withDaemon } from './client.ts';
import { findRequest, shortRequestId } from './ids.ts';
import { canAsk, confirm, fail, report, say } from './output.ts';
import { requestText } from './show.ts';

/** A request this young may have replaced the one that the person has in mind. */
const JUST_ARRIVED_MS = 2000;

/** Shows a request that the person has not named, and returns whether they still mean it. */
async function reviewed(daemon: Connection, request: RequestView, verb: string): Promise<boolean> {
  const fresh = Date.now() - request.createdAt < JUST_ARRIVED_MS;
  if (request.tier !== 'C' && !fresh) return true;
  say(requestText(daemon, request, await daemon.app.wholeDetail(request)));
  if (canAsk() && (await confirm(`Really ${verb} this?`, false))) return true;
  const cause = request.tier === 'C' ? 'is Tier C' : 'has only just arrived';
  const fix = `It ${cause}, so read it and then name it: flybridge ${verb} ${shortRequestId(request.id)}`;
  fail(canAsk() ? 'Not answered.' : `Not answered. ${fix}`, { request });
  return false;
}

function respond(id: string | undefined, verb: string, answerTo: (request: RequestView) => Answer): Promise<void> {
  return withDaemon(async (daemon) => {
    const request = findRequest(daemon.mirror, id);
    const answer = answerTo(request);
    if (id === undefined && !(await reviewed(daemon, request, verb))) return;
    const outcome = await daemon.app.command({ type: 'answer', requestId: request.id, answer });
    const what = oneLine(request.kind === 'unknown' ? request.sessionId : request.preview, 100);
    report(outcome, { id: request.id, sessionId: request.sessionId }, `${outcome.message} ${what}`);
  });
}

export function approve(id: string | undefined, options: { session?: boolean }): Promise<void> {
  return respond(id, 'approve', (request) => {
    const short = shortRequestId(request.id);
    if (request.questions)
      throw new Error(`That is a question. See flybridge show ${short}, then: flybridge answer ${short} CHOICE`);
    return { decision: options.session ? 'allow_session' : 'allow' };
  });
}

export function deny(id: string | undefined, { note }: { note?: string }): Promise<void> {
  return respond(id, 'deny', () => ({ decision: 'deny', note }));
}

export function answer(id: string, typed: string[]): Promise<void> {
  return respond(id, 'answer', ({ questions = [] }) => ({
    decision: 'answer',
    choices: typed.map((choice, at) => choicesFrom(choice, questions[at])),
  }));
}

/** A label counts before a number, since an option may itself be called "2". */
function choicesFrom(typed: string, question: Question | undefined): string[] {
  const labels = question?.options.map(({ label }) => label) ?? [];
  const labelFor = (text: string): string | undefined =>
    labels.find((label) => label === text) ??
    labels.find((label) => label.toLowerCase() === text.toLowerCase()) ??
    (/^\d+$/.test(text) ? labels[Number(text) - 1] : undefined);
  const whole = labelFor(typed.trim());
  if (whole !== undefined) return [whole];
  const parts = typed.split(',').map((part) => labelFor(part.trim()));
  if (parts.every((part) => part !== undefined)) return parts;
  if (labels.length > 0 && /^\d(\s*,\s*\d)*$/.test(typed))
    throw new Error(`The choices go from 1 to ${labels.length}.`);
  return [typed];
}
