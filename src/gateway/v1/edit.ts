import { limits } from '../../protocol/limits.ts';
import type { Activity } from '../../protocol/views.ts';
import type { Context } from '../context.ts';
import type { Write } from '../store/store.ts';
import { type Db, fromJson, type Tables, toJson } from '../store/tables.ts';
import { readApprovals, readFacts, readSession } from './reading.ts';
import type { Approval, Facts, Session } from './state.ts';

/** Far under what either database takes in one statement. */
const ROWS_A_STATEMENT = 200;

type MachineRow = Pick<Tables['machines'], 'id' | 'user_id' | 'socket_id' | 'version'>;

/**
 * Changes one machine in one transaction. Taking its next version also locks it, so all processes take turns.
 * Resolves with undefined if it has been revoked.
 */
export async function editMachine<Result>(
  context: Context,
  machineId: string,
  work: (edit: Edit) => Promise<Result>,
): Promise<Result | undefined> {
  const afterwards: (() => void)[] = [];
  const result = await context.store.write(async (write) => {
    const machine = await write.db
      .updateTable('machines')
      .set((row) => ({ version: row('version', '+', 1) }))
      .where('id', '=', machineId)
      .returning(['id', 'user_id', 'socket_id', 'version'])
      .executeTakeFirst();
    if (!machine) return undefined;
    const edit = new Edit(context, write, machine, afterwards);
    const result = await work(edit);
    await edit.save();
    write.announce(`machine:${machineId}`);
    return result;
  });
  for (const effect of afterwards) effect();
  return result;
}

/** Reads what it is asked for once, and writes what was changed once, however many events touch it. */
export class Edit {
  readonly context: Context;
  readonly db: Db;
  readonly announce: Write['announce'];
  readonly machine: MachineRow;
  /** Effects outside the database, which run if the transaction commits. */
  readonly afterwards: (() => void)[];
  readonly #sessions = new Map<string, Session | undefined>();
  readonly #changedSessions = new Set<Session>();
  readonly #activity: Tables['activity'][] = [];
  #hasNewSessions = false;
  #approvals?: Map<string, Approval>;
  #facts?: { value: Facts; asRead: string };

  constructor(context: Context, { db, announce }: Write, machine: MachineRow, afterwards: (() => void)[]) {
    this.context = context;
    this.db = db;
    this.announce = announce;
    this.machine = machine;
    this.afterwards = afterwards;
  }

  /** Change it in place. */
  async facts(): Promise<Facts> {
    if (!this.#facts) {
      const value = await readFacts(this.db, this.machine.id);
      this.#facts = { value, asRead: toJson(value) };
    }
    return this.#facts.value;
  }

  /** Those that are open, by their id. */
  async approvals(): Promise<Map<string, Approval>> {
    this.#approvals ??= new Map((await readApprovals(this.db, this.machine.id)).map((each) => [each.approvalId, each]));
    return this.#approvals;
  }

  async session(id: string): Promise<Session | undefined> {
    if (!this.#sessions.has(id)) this.#sessions.set(id, await readSession(this.db, this.machine.id, id));
    return this.#sessions.get(id);
  }

  async allSessions(): Promise<Session[]> {
    const rows = await this.db
      .selectFrom('sessions')
      .select(['id', 'body'])
      .where('machine_id', '=', this.machine.id)
      .execute();
    for (const { id, body } of rows) if (body && !this.#sessions.has(id)) this.#sessions.set(id, fromJson(body));
    return [...this.#sessions.values()].filter((session) => session !== undefined);
  }

  /** Marks a session to be written, with whatever is done to it until then. */
  keep(session: Session): Session {
    this.#hasNewSessions ||= !this.#sessions.get(session.sessionId);
    this.#sessions.set(session.sessionId, session);
    this.#changedSessions.add(session);
    return session;
  }

  addActivity(session: Session, entry: Omit<Activity, 'number'>): void {
    const number = ++this.keep(session).activityCount;
    const body = toJson({ number, ...entry });
    this.#activity.push({ machine_id: this.machine.id, session_id: session.sessionId, number, body });
  }

  /** Takes sessions off the list, with their activity. */
  async drop(ids: string[]): Promise<void> {
    await this.#saveSessions();
    const { id: machineId, version } = this.machine;
    for (const some of inGroups(ids)) {
      const sessions = this.db.updateTable('sessions').where('machine_id', '=', machineId).where('id', 'in', some);
      await sessions.set({ body: null, version, touched_at: Date.now() }).execute();
      await this.db
        .deleteFrom('activity')
        .where('machine_id', '=', machineId)
        .where('session_id', 'in', some)
        .execute();
    }
    for (const id of ids) this.#sessions.set(id, undefined);
  }

  async save(): Promise<void> {
    const { id: machine_id, version } = this.machine;
    await this.#saveSessions();
    if (this.#hasNewSessions) {
      const listed = this.db
        .selectFrom('sessions')
        .select('id')
        .where('machine_id', '=', machine_id)
        .where('body', 'is not', null);
      const surplus = await listed
        .orderBy('touched_at', 'desc')
        .limit(limits.sessions)
        .offset(limits.machineSessions)
        .execute();
      await this.drop(surplus.map(({ id }) => id));
    }
    const body = this.#facts && toJson(this.#facts.value);
    if (!body || body === this.#facts?.asRead) return;
    await this.db
      .insertInto('facts')
      .values({ machine_id, version, body })
      .onConflict((conflict) => conflict.column('machine_id').doUpdateSet({ version, body }))
      .execute();
  }

  async #saveSessions(): Promise<void> {
    const { id: machine_id, version } = this.machine;
    const sessions = [...this.#changedSessions];
    const touched_at = Date.now();
    this.#changedSessions.clear();
    for (const some of inGroups(sessions)) {
      await this.db
        .insertInto('sessions')
        .values(some.map((each) => ({ machine_id, id: each.sessionId, version, touched_at, body: toJson(each) })))
        .onConflict((conflict) =>
          conflict
            .columns(['machine_id', 'id'])
            .doUpdateSet(({ ref }) => ({ version, touched_at, body: ref('excluded.body') })),
        )
        .execute();
    }
    const entries = this.#activity.splice(0);
    for (const some of inGroups(entries)) await this.db.insertInto('activity').values(some).execute();
    for (const [sessionId, newest] of new Map(entries.map((entry) => [entry.session_id, entry.number]))) {
      if (newest <= limits.activityEntries) continue;
      const activity = this.db
        .deleteFrom('activity')
        .where('machine_id', '=', machine_id)
        .where('session_id', '=', sessionId);
      await activity.where('number', '<=', newest - limits.activityEntries).execute();
    }
  }
}

function* inGroups<Item>(items: Item[]): Generator<Item[]> {
  for (let at = 0; at < items.length; at += ROWS_A_STATEMENT) yield items.slice(at, at + ROWS_A_STATEMENT);
}
