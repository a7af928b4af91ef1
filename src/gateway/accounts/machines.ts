import type { Write } from '../store/store.ts';

/** For a machine that has come, gone or been revoked. */
export function announcePresence({ announce }: Write, machines: { id: string; user_id: string }[]): void {
  for (const { id, user_id } of machines) {
    announce(`machine:${id}`);
    announce(`bridge:${id}`);
    announce(`account:${user_id}`);
  }
}

/** Deletes one of a user's machines, or all, with everything stored of them. Returns how many there were. */
export async function revokeMachines(write: Write, userId: string, machineId?: string): Promise<number> {
  const all = write.db.deleteFrom('machines').where('user_id', '=', userId);
  const chosen = machineId === undefined ? all : all.where('id', '=', machineId);
  const revoked = await chosen.returning(['id', 'user_id']).execute();
  announcePresence(write, revoked);
  return revoked.length;
}
