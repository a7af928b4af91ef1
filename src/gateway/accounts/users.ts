import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import { newId } from '../../system/ed25519.ts';
import { Refusal } from '../refusal.ts';
import type { Write } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import { revokeMachines } from './machines.ts';

export async function findOwner(db: Db): Promise<string | undefined> {
  return (await db.selectFrom('users').select('id').where('is_owner', '=', 1).executeTakeFirst())?.id;
}

export async function addUser(db: Db, name: string, role: 'owner' | 'guest'): Promise<string> {
  const users = await db.selectFrom('users').select('id').execute();
  if (users.length >= limits.users) throw new Refusal(`A gateway has at most ${limits.users} users.`);
  const id = newId('usr');
  const is_owner = Number(role === 'owner');
  await db
    .insertInto('users')
    .values({ id, name: oneLine(name, limits.labelChars), is_owner, joined: 0, created_at: Date.now() })
    .execute();
  return id;
}

export async function requireOwner(db: Db, userId: string): Promise<void> {
  if ((await findOwner(db)) !== userId) throw new Refusal("Only the gateway's owner can do that.");
}

export async function removeGuest(write: Write, userId: string): Promise<void> {
  const guest = write.db.selectFrom('users').select('id').where('id', '=', userId).where('is_owner', '=', 0);
  if (!(await guest.executeTakeFirst())) throw new Refusal('There is no such guest.');
  await revokeMachines(write, userId);
  await write.db.deleteFrom('users').where('id', '=', userId).execute();
  await announceAccountAndOwner(write, userId);
}

/** The owner's account lists the guests. */
export async function announceAccountAndOwner({ db, announce }: Write, userId: string): Promise<void> {
  announce(`account:${userId}`);
  announce(`account:${await findOwner(db)}`);
}
