import { limits } from '../protocol/limits.ts';
import { newestKeyNumber } from './bridges/keys.ts';
import type { Context } from './context.ts';
import { editMachine } from './v1/edit.ts';

const EVENTS_A_STATEMENT = 10_000;

/** Deletes what has outlived its use. Any number of processes may do so at once. */
export async function prune(context: Context): Promise<void> {
  const { store } = context;
  const { db } = store;
  const now = Date.now();
  const recent = now - limits.eventMemoryMs;
  const history = now - limits.historyMs;

  for (const table of ['sign_in_codes', 'pairings', 'attachments'] as const)
    await db.deleteFrom(table).where('expires_at', '<=', now).execute();
  await db.deleteFrom('approvals').where('body', 'is', null).where('expires_at', '<', recent).execute();
  await db.deleteFrom('sessions').where('body', 'is', null).where('touched_at', '<', recent).execute();
  await db.deleteFrom('commands').where('created_at', '<', history).execute();
  await pruneEvents(context, recent);

  const stale = db.selectFrom('sessions').where('body', 'is not', null).where('touched_at', '<', history);
  for (const { machine_id } of await stale.select('machine_id').distinct().execute()) {
    await editMachine(context, machine_id, async (edit) => {
      const sessions = edit.db.selectFrom('sessions').select('id').where('machine_id', '=', machine_id);
      await edit.drop((await sessions.where('touched_at', '<', history).execute()).map(({ id }) => id));
    });
  }

  await store.writeAlone(async ({ db, announce }) => {
    const unused = db.deleteFrom('logins').where('used_at', '<=', now - limits.loginMs);
    for (const { user_id } of await unused.returning('user_id').execute()) announce(`account:${user_id}`);
    // A machine may be about to confirm any key from its own onward.
    const oldestPinned = await db
      .selectFrom('machines')
      .select('key_number')
      .orderBy('key_number')
      .limit(1)
      .executeTakeFirst();
    await db
      .deleteFrom('signing_keys')
      .where('number', '<', oldestPinned?.key_number ?? (await newestKeyNumber(db)))
      .execute();
  });
}

/** In steps, since SQLite holds up the whole process while a statement runs. */
async function pruneEvents({ store: { db } }: Context, before: number): Promise<void> {
  for (let upTo = 0; upTo < before; await new Promise(setImmediate)) {
    const oldest = db.selectFrom('seen_events').select('seen_at').orderBy('seen_at');
    const step = await oldest.limit(1).offset(EVENTS_A_STATEMENT).executeTakeFirst();
    upTo = Math.min(step?.seen_at ?? before, before);
    await db.deleteFrom('seen_events').where('seen_at', '<=', upTo).execute();
  }
}
