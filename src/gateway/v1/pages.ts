import * as v from 'valibot';
import type { Pages, Query } from '../../protocol/app.ts';
import { idOf } from '../../protocol/device.ts';
import type { LogEntry } from '../../protocol/views.ts';
import { Refusal } from '../refusal.ts';
import { type Db, fromJson } from '../store/tables.ts';
import { notInV1 } from './orders.ts';

export async function fetchPage(db: Db, machineId: string, query: Query): Promise<Pages[keyof Pages]> {
  switch (query.type) {
    case 'activity': {
      if (!v.is(idOf('ses'), query.sessionId)) return [];
      const entries = db
        .selectFrom('activity')
        .where('machine_id', '=', machineId)
        .where('session_id', '=', query.sessionId);
      const rows = await entries.select('body').where('number', '>', query.after).orderBy('number').execute();
      return rows.map(({ body }) => fromJson(body));
    }
    case 'log':
      return readLog(db, machineId, query);
    case 'detail':
      throw new Refusal('This machine sends no more of a request than its preview.');
    default:
      throw notInV1('That');
  }
}

/** What was done through this gateway. The machine's own log has the rest. */
async function readLog(
  db: Db,
  machineId: string,
  { before, limit }: Extract<Query, { type: 'log' }>,
): Promise<LogEntry[]> {
  const rows = await db
    .selectFrom('commands')
    .select(['number', 'created_at', 'who', 'shown', 'outcome'])
    .where('machine_id', '=', machineId)
    .where('number', '<', before ?? Number.MAX_SAFE_INTEGER)
    .orderBy('number', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ number, created_at, who, shown, outcome }) => {
    const { status, message } = outcome ? fromJson(outcome) : ({ status: 'unknown', message: 'On its way.' } as const);
    return { ...fromJson(shown), id: number, at: created_at, who, door: 'gateway', outcome: status, message };
  });
}
