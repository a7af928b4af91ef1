import * as v from 'valibot';
import { Hints } from '../../protocol/device.ts';
import type { RequestView } from '../../protocol/views.ts';
import { OFFLINE } from './request-view.ts';
import type { Session } from './state.ts';

const PREVIEW = 'The agent waits for you.';

export function localPromptId({ sessionId, statusSince }: Session): string {
  return `${sessionId}.${statusSince}`;
}

/** What v1 cannot answer, such as a question, stops an agent all the same. So it is listed, with no controls. */
export function localPrompt(session: Session, isOnline: boolean): RequestView | undefined {
  if (session.status !== 'waiting_for_user') return undefined;
  return {
    tier: 'B',
    hints: v.getDefaults(Hints),
    reasons: [],
    id: localPromptId(session),
    sessionId: session.sessionId,
    kind: 'unknown',
    createdAt: session.statusSince,
    heading: 'Waits at the machine',
    preview: PREVIEW,
    detail: PREVIEW,
    detailLength: PREVIEW.length,
    // What it asks may come a moment later, and an app takes a changed preview for another request.
    notes: session.neededInput ? [session.neededInput] : [],
    can: { allow: false, deny: false, note: false },
    limitation: isOnline ? 'It cannot be answered from here.' : OFFLINE,
  };
}
