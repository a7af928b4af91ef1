import { limits } from '../protocol/limits.ts';
import { head } from '../protocol/text.ts';
import type { Rating, RequestView } from '../protocol/views.ts';
import type { Ask } from './agent.ts';
import type { Description } from './preview.ts';
import type { Session } from './session.ts';

/** Something that an agent waits on. */
export interface Request extends Description {
  readonly id: string;
  readonly session: Session;
  readonly ask: Ask;
  readonly createdAt: number;
  readonly rating: Rating;
  /** An answer is on its way to the agent, so no other may follow. */
  claimed: boolean;
  /** How it ended. One that ends without this was withdrawn. */
  resolution?: 'allowed' | 'denied';
  /** Why it can no longer be answered through us. */
  limitation?: string;
}

export function requestView(request: Request): RequestView {
  const { ask, limitation } = request;
  return {
    ...request.rating,
    id: request.id,
    sessionId: request.session.id,
    kind: ask.action.kind,
    createdAt: request.createdAt,
    heading: request.heading,
    preview: request.preview,
    detail: head(request.detail, limits.inlineDetailChars),
    detailLength: request.detail.length,
    notes: request.notes,
    questions: ask.action.kind === 'question' ? ask.action.questions : undefined,
    subagent: ask.subagent,
    can: limitation ? { allow: false, deny: false, note: false } : ask.can,
    limitation,
  };
}
