// A machine is online while its row names a socket of a process that keeps renewing its lease.
import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import { announcePresence } from '../accounts/machines.ts';
import type { Context } from '../context.ts';
import type { Store, Write } from '../store/store.ts';
import { fromJson, toJson } from '../store/tables.ts';
import { type MachineKeys, readKeys } from './keys.ts';

export interface Attached {
  userId: string;
  keys: MachineKeys;
}

/** Makes this the machine's one socket. Undefined if it has just been revoked. */
export function attach(
  { store, processId }: Context,
  machineId: string,
  socketId: string,
  bridgeVersion: string,
): Promise<Attached | undefined> {
  return store.write(async (write) => {
    const { db } = write;
    const row = db.updateTable('machines').where('id', '=', machineId);
    const machine = await row
      .set({ socket_id: socketId, process_id: processId, since: Date.now() })
      .returning(['id', 'user_id', 'key_number', 'label'])
      .executeTakeFirst();
    if (!machine) return undefined;
    const label = toJson({ ...fromJson(machine.label), bridgeVersion: oneLine(bridgeVersion, limits.labelChars) });
    if (label !== machine.label) await row.set({ label }).execute();
    // Whatever the last socket was sent may have died with it.
    await db
      .updateTable('commands')
      .set({ send_at: 0 })
      .where('machine_id', '=', machineId)
      .where('outcome', 'is', null)
      .execute();
    announcePresence(write, [machine]);
    return { userId: machine.user_id, keys: await readKeys(db, machine.key_number) };
  });
}

async function setOffline(
  write: Write,
  since: number,
  which: { id: string; socket_id: string } | { process_id: string },
): Promise<void> {
  const machines = await write.db
    .updateTable('machines')
    .set({ socket_id: null, process_id: null, since })
    .where((where) => where.and(which))
    .returning(['id', 'user_id'])
    .execute();
  announcePresence(write, machines);
}

export interface Departure {
  machineId: string;
  socketId: string;
  heardAt: number;
}

/** Does nothing if another socket has taken this one's place. If it fails, the chores try again. */
export async function detach({ store, unrecordedDepartures }: Context, departure: Departure): Promise<void> {
  const { machineId, socketId, heardAt } = departure;
  unrecordedDepartures.delete(departure);
  try {
    await store.write((write) => setOffline(write, heardAt, { id: machineId, socket_id: socketId }));
  } catch (error) {
    unrecordedDepartures.add(departure);
    throw error;
  }
}

/** Returns whether the lease was still there. If not, this process's machines have been marked offline. */
export async function renewLease({ store: { db }, processId }: Context): Promise<boolean> {
  const alive_at = Date.now();
  const lease = db.updateTable('processes').set({ alive_at }).where('id', '=', processId);
  if (await lease.returning('id').executeTakeFirst()) return true;
  await db.insertInto('processes').values({ id: processId, alive_at }).execute();
  return false;
}

/** Marks the machines of one process offline, or of all that have not been heard from since a time. */
export function endLeases(store: Store, which: { id: string } | { before: number }): Promise<void> {
  return store.write(async (write) => {
    const leases = write.db.deleteFrom('processes').returningAll();
    const ending = 'id' in which ? leases.where('id', '=', which.id) : leases.where('alive_at', '<', which.before);
    for (const { id, alive_at } of await ending.execute()) await setOffline(write, alive_at, { process_id: id });
  });
}
