import type { Notice } from '../../protocol/gateway.ts';
import { OPEN_FRAGMENT } from '../../protocol/gateway-paths.ts';
import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import type { Db } from '../store/tables.ts';
import { localPrompt } from '../v1/local-prompt.ts';
import { readApprovals, readFacts, readSession } from '../v1/reading.ts';
import { requestView } from '../v1/request-view.ts';
import { APP_NAMES } from '../v1/views.ts';
import type { Subject } from './due.ts';

/** Undefined if the subject no longer needs the person. */
export async function noticeOf(
  db: Db,
  publicUrl: string,
  machineId: string,
  subject: Subject,
): Promise<Notice | undefined> {
  const { topic, sessionId } = subject;
  const session = await readSession(db, machineId, sessionId);
  if (!session) return undefined;
  const app = APP_NAMES[session.provider];
  const project = (await readFacts(db, machineId)).projects[session.projectId]?.value?.displayName ?? app;
  const notice = (what: string, body: string, ...ids: string[]): Notice => ({
    topic,
    title: oneLine(`${project}: ${what}`, limits.labelChars),
    body: oneLine(body, limits.noticeChars),
    tag: ids.join('/'),
    url: `${publicUrl}/${OPEN_FRAGMENT}${[machineId, ...ids].join('/')}`,
  });

  if (subject.topic !== 'request') {
    if (!session.unseen || session.statusSince !== subject.statusSince) return undefined;
    return notice(`${app} ${topic}`, session.lastMessage?.value ?? session.title, sessionId);
  }
  const approvals = (await readApprovals(db, machineId)).filter(
    (approval) => approval.sessionId === sessionId && approval.expiresAt > Date.now(),
  );
  const waiting =
    approvals.length > 0 ? approvals.map((each) => requestView(each, true)) : [localPrompt(session, true)];
  const request = waiting.find((each) => each?.id === subject.requestId);
  return request && notice(request.heading, request.notes[0] ?? request.preview, sessionId, request.id);
}

export function testNotice(publicUrl: string): Notice {
  return { topic: 'test', title: 'Flybridge', body: 'Notifications work.', tag: 'test', url: `${publicUrl}/` };
}
