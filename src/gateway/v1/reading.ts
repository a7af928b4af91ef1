import { type Db, fromJson } from '../store/tables.ts';
import { type Approval, type Facts, noFacts, type Session } from './state.ts';

export async function readFacts(db: Db, machineId: string): Promise<Facts> {
  const row = await db.selectFrom('facts').select('body').where('machine_id', '=', machineId).executeTakeFirst();
  return row ? fromJson(row.body) : noFacts();
}

export async function readSession(db: Db, machineId: string, sessionId: string): Promise<Session | undefined> {
  const sessions = db.selectFrom('sessions').select('body').where('machine_id', '=', machineId);
  const row = await sessions.where('id', '=', sessionId).executeTakeFirst();
  return row?.body ? fromJson(row.body) : undefined;
}

/** When each session that has left the list did so, by its id. */
export async function readDropTimes(db: Db, machineId: string): Promise<Map<string, number>> {
  const dropped = db.selectFrom('sessions').where('machine_id', '=', machineId).where('body', 'is', null);
  return new Map((await dropped.select(['id', 'touched_at']).execute()).map(({ id, touched_at }) => [id, touched_at]));
}

/** Oldest first. It includes any that have expired and have not been swept yet. */
export async function readApprovals(db: Db, machineId: string): Promise<Approval[]> {
  const open = db
    .selectFrom('approvals')
    .select('body')
    .where('machine_id', '=', machineId)
    .where('body', 'is not', null);
  return (await open.execute()).flatMap(({ body }) => (body ? fromJson(body) : [])).sort((a, b) => a.at - b.at);
}
