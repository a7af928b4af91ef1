import type { Answer } from '../protocol/app.ts';
import type { Outcome, Question } from '../protocol/views.ts';
import { NoEvidence, Refusal } from './agent.ts';
import type { Board } from './board.ts';
import type { Request } from './request.ts';

const CONFIRMATIONS: Record<Answer['decision'], string> = {
  allow: 'Allowed.',
  allow_session: 'Allowed for the session.',
  deny: 'Denied.',
  answer: 'Answered.',
};

/** Gives a request its one answer. The claim is made before anything is awaited, so the first caller wins. */
export async function answerRequest(board: Board, request: Request | undefined, answer: Answer): Promise<Outcome> {
  if (!request) throw new Error('That request no longer waits: it was answered or withdrawn.');
  if (request.limitation) throw new Refusal(request.limitation);
  if (request.claimed) throw new Error('That request has just been answered from somewhere else.');
  checkFits(request, answer);

  request.claimed = true;
  try {
    await request.ask.respond(answer);
  } catch (error) {
    if (error instanceof NoEvidence) {
      board.putOutOfReach(request, 'An answer was sent, but the agent has not confirmed it. Check the agent itself.');
    } else {
      request.claimed = false;
    }
    board.answerEnded.emit(request);
    throw error;
  }
  request.resolution = answer.decision === 'deny' ? 'denied' : 'allowed';
  board.settle(request);
  board.answerEnded.emit(request);
  const covers = answer.decision === 'allow_session' ? ` That covers ${request.ask.can.allowForSession}.` : '';
  return { status: 'done', message: CONFIRMATIONS[answer.decision] + covers };
}

function checkFits({ ask: { action, can } }: Request, answer: Answer): void {
  if (answer.decision === 'deny') {
    if (!can.deny) throw new Refusal('This agent does not take a denial from Flybridge. Answer in the agent itself.');
    if (answer.note && !can.note) throw new Refusal('This agent takes no note with a denial. Deny without one.');
  } else if (!can.allow) {
    throw new Refusal('This agent does not take an approval from Flybridge. Answer in the agent itself.');
  } else if (action.kind === 'question') {
    if (answer.decision !== 'answer') throw new Error('This is a question. It needs an answer, not an approval.');
    checkChoices(action.questions, answer.choices);
  } else if (answer.decision === 'answer') {
    throw new Error('This is not a question. Approve or deny it.');
  } else if (answer.decision === 'allow_session' && !can.allowForSession) {
    throw new Error('The agent does not offer to allow this for the session. Allow it once.');
  }
}

function checkChoices(questions: Question[], choices: string[][]): void {
  if (choices.length !== questions.length) {
    throw new Error(`Give one answer for each question: ${questions.length} asked, ${choices.length} given.`);
  }
  questions.forEach(({ text, options, multiple, freeText }, index) => {
    const chosen = choices[index] ?? [];
    const labels = options.map(({ label }) => label);
    if (chosen.length === 0 || chosen.some((choice) => choice.trim() === ''))
      throw new Error(`"${text}" has no answer.`);
    if (chosen.length > 1 && !multiple) throw new Error(`"${text}" takes only one choice.`);
    if (!freeText && !chosen.every((choice) => labels.includes(choice))) {
      throw new Error(`"${text}" takes one of: ${labels.join(', ')}.`);
    }
  });
}
