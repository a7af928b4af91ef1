import { device, type EventPayload } from '../../protocol/device.ts';
import { limits } from '../../protocol/limits.ts';
import type { Context } from '../context.ts';
import { planNotice } from '../notices/due.ts';
import { toJson } from '../store/tables.ts';
import { type Edit, editMachine } from './edit.ts';
import { sessionFor } from './sessions.ts';
import { type Approval, requestIdOf } from './state.ts';

export async function raiseApproval(
  edit: Edit,
  payload: EventPayload<'approval.requested'>,
  at: number,
): Promise<void> {
  const now = Date.now();
  const open = await edit.approvals();
  const held = open.get(payload.approvalId);
  const expiresAt = Math.min(Date.parse(payload.expiresAt), now + device.approvalSeconds.most * 1000);
  if (expiresAt <= now || (held ? at < held.at : open.size >= limits.requests)) return;
  const session = await sessionFor(edit, payload);
  const turnHasEnded = session.status === 'completed' || session.status === 'failed' || session.status === 'stopped';
  if (turnHasEnded && at < session.statusSince) return;

  // A bridge announces again what still waits when it reconnects. That is not a new request.
  const isRepeat = held?.previewHash === payload.previewHash;
  const approval: Approval = { ...payload, at: isRepeat ? held.at : at, expiresAt };
  const row = { expires_at: expiresAt, body: toJson(approval) };
  const stored = await edit.db
    .insertInto('approvals')
    .values({ machine_id: edit.machine.id, id: approval.approvalId, ...row })
    .onConflict((conflict) =>
      conflict.columns(['machine_id', 'id']).doUpdateSet(row).where('approvals.body', 'is not', null),
    )
    .returning('id')
    .executeTakeFirst();
  if (!stored) return;
  open.set(approval.approvalId, approval);
  edit.keep(session);
  edit.context.alarm.ringBy(expiresAt);
  if (!isRepeat)
    await planNotice(edit, { topic: 'request', sessionId: session.sessionId, requestId: requestIdOf(approval) });
}

/** For good, even if its announcement has yet to come. */
export async function endApproval(edit: Edit, id: string): Promise<void> {
  const open = await edit.approvals();
  const approval = open.get(id);
  if (approval) edit.keep(await sessionFor(edit, approval));
  open.delete(id);
  const row = { expires_at: Date.now(), body: null };
  await edit.db
    .insertInto('approvals')
    .values({ machine_id: edit.machine.id, id, ...row })
    .onConflict((conflict) => conflict.columns(['machine_id', 'id']).doUpdateSet(row))
    .execute();
}

export async function expireApprovals(context: Context): Promise<void> {
  const now = Date.now();
  const expired = context.store.db.selectFrom('approvals').where('body', 'is not', null).where('expires_at', '<=', now);
  for (const { machine_id } of await expired.select('machine_id').distinct().execute()) {
    await editMachine(context, machine_id, async (edit) => {
      for (const [id, { expiresAt }] of await edit.approvals()) if (expiresAt <= now) await endApproval(edit, id);
    });
  }
}
