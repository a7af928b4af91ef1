import { randomUUID } from 'node:crypto';
import { limits } from '../../protocol/limits.ts';
import type { Context } from '../context.ts';
import { type Db, toJson } from '../store/tables.ts';
import type { Edit } from '../v1/edit.ts';

/** What a notice is about. Its words are chosen when it is sent, and by then there may be nothing to say. */
export type Subject = { sessionId: string } & (
  | { topic: 'request'; requestId: string }
  | { topic: 'failed' | 'finished'; statusSince: number }
);

export interface Due {
  subject: Subject;
  /** Present when one target is being tried again. */
  retry?: { targetId: string; count: number };
}

export async function schedule(
  { alarm }: Context,
  db: Db,
  machineId: string,
  due: Due,
  delayMs: number,
): Promise<void> {
  const due_at = Date.now() + delayMs;
  await db
    .insertInto('notices')
    .values({ id: randomUUID(), machine_id: machineId, due_at, body: toJson(due) })
    .execute();
  alarm.ringBy(due_at);
}

/** After a pause, so that what is answered or seen at once disturbs nobody. */
export function planNotice({ context, db, machine }: Edit, subject: Subject): Promise<void> {
  return schedule(context, db, machine.id, { subject }, limits.noticeDelayMs);
}
