import { device, type EventPayload, isLive, type SessionSummary } from '../../protocol/device.ts';
import { limits } from '../../protocol/limits.ts';
import type { Activity } from '../../protocol/views.ts';
import { planNotice } from '../notices/due.ts';
import type { Edit } from './edit.ts';
import { localPromptId } from './local-prompt.ts';
import { readDropTimes } from './reading.ts';
import { bridgeTime, type Session } from './state.ts';

type Identity = Pick<Session, 'sessionId' | 'projectId' | 'provider'>;

/** An event may name a session before its summary has come. */
export async function sessionFor(edit: Edit, { sessionId, projectId, provider }: Identity): Promise<Session> {
  return (
    (await edit.session(sessionId)) ??
    edit.keep({
      sessionId,
      projectId,
      provider,
      status: 'unknown',
      title: '',
      updatedAt: 0,
      reportedAt: 0,
      statusSince: Date.now(),
      unseen: false,
      queued: [],
      activityCount: 0,
    })
  );
}

/** A `listing` tells of old sessions too, whose ends are no news. */
export async function takeSummary(
  edit: Edit,
  summary: SessionSummary,
  at: number,
  source: 'news' | 'listing',
): Promise<void> {
  const session = await sessionFor(edit, summary);
  const updatedAt = bridgeTime(summary.updatedAt);
  if (updatedAt < session.updatedAt || (updatedAt === session.updatedAt && at < session.reportedAt)) return;
  const isNews = source === 'news' || session.updatedAt > 0;
  edit.keep(session);
  session.projectId = summary.projectId;
  session.title = summary.displayName || summary.taskSummary || session.title;
  session.updatedAt = updatedAt;
  session.reportedAt = at;
  if (!isLive(summary)) await withdrawApprovals(edit, session, updatedAt);
  const wasEnded = summary.status === 'stopped' || summary.status === 'offline';
  if (wasEnded || (source === 'listing' && !isLive(summary))) session.queued = [];
  // A whole turn may have passed while the machine was offline.
  const endedAgain = Boolean(summary.endedAt && session.endedAt) && summary.endedAt !== session.endedAt;
  session.endedAt = summary.endedAt;
  if (summary.status === session.status && !endedAgain) return;

  session.status = summary.status;
  session.statusSince = updatedAt;
  session.unseen = isNews && (summary.status === 'completed' || summary.status === 'failed');
  if (summary.status !== 'waiting_for_user') session.neededInput = undefined;
  else await planNotice(edit, { topic: 'request', sessionId: session.sessionId, requestId: localPromptId(session) });
  if (session.unseen && Date.now() - updatedAt < limits.noticeLifeMs) {
    const topic = summary.status === 'failed' ? 'failed' : 'finished';
    await planNotice(edit, { topic, sessionId: session.sessionId, statusSince: updatedAt });
  }
}

export async function takeHelloSessions(edit: Edit, summaries: SessionSummary[], at: number): Promise<void> {
  const held = await edit.allSessions();
  const droppedAt = await readDropTimes(edit.db, edit.machine.id);
  for (const summary of summaries.slice(0, limits.machineSessions)) {
    const staysForgotten = !isLive(summary) && bridgeTime(summary.updatedAt) <= (droppedAt.get(summary.sessionId) ?? 0);
    if (!staysForgotten) await takeSummary(edit, summary, at, 'listing');
  }
  // A hello lists live sessions first. Unless those fill it, one that it leaves out is no longer running.
  if (summaries.filter(isLive).length >= device.helloSessions) return;
  const listed = new Set(summaries.map(({ sessionId }) => sessionId));
  for (const session of held) {
    if (listed.has(session.sessionId) || !isLive(session) || session.reportedAt >= at) continue;
    Object.assign(edit.keep(session), { status: 'unknown', statusSince: at, reportedAt: at, queued: [] });
    await withdrawApprovals(edit, session, at);
  }
}

/** A turn that has ended waits on nothing. */
async function withdrawApprovals(edit: Edit, { sessionId }: Session, endedAt: number): Promise<void> {
  for (const approval of (await edit.approvals()).values())
    if (approval.sessionId === sessionId && approval.at <= endedAt) await withdrawApproval(edit, approval.approvalId);
}

/** For an end that is only our inference, so the bridge may still announce it again. */
export async function withdrawApproval(edit: Edit, id: string): Promise<void> {
  const approvals = await edit.approvals();
  const approval = approvals.get(id);
  if (!approval) return;
  approvals.delete(id);
  edit.keep(await sessionFor(edit, approval));
  await edit.db.deleteFrom('approvals').where('machine_id', '=', edit.machine.id).where('id', '=', id).execute();
}

const ACTIVITY_KINDS: Partial<Record<EventPayload<'session.event'>['kind'], Activity['kind']>> = {
  progress: 'tool',
  agent_message: 'agent',
  completed: 'agent',
  failed: 'error',
};

export async function takeSessionEvent(edit: Edit, event: EventPayload<'session.event'>): Promise<void> {
  const { kind, summary: text } = event;
  const session = await sessionFor(edit, event);
  const at = bridgeTime(event.at);
  const delivered = kind === 'followup_delivered' && session.queued.shift();
  if (delivered) edit.addActivity(session, { at, kind: 'user', text: delivered.text });
  if (kind === 'needs_input') edit.keep(session).neededInput = text || undefined;
  // The title and the queue are shown apart, and the end of a turn often only repeats its last message.
  if (kind === 'started' || kind === 'queued_followup' || !text) return;
  if (kind === 'completed' && text === session.lastMessage?.value) return;
  const shownAs = ACTIVITY_KINDS[kind] ?? 'notice';
  edit.addActivity(session, { at, kind: shownAs, text });
  const isMessage = shownAs === 'agent' || shownAs === 'error';
  if (isMessage && at >= (session.lastMessage?.at ?? 0)) session.lastMessage = { at, value: text };
}
