import type { Account } from '../../protocol/gateway.ts';
import { targetView } from '../notices/targets.ts';
import { type Db, fromJson } from '../store/tables.ts';
import type { Login } from './logins.ts';

/** Undefined once the login has been revoked. */
export async function readAccount(db: Db, { id, userId }: Login, pushKey: string): Promise<Account | undefined> {
  const logins = await db
    .selectFrom('logins')
    .selectAll()
    .where('user_id', '=', userId)
    .orderBy('created_at')
    .execute();
  if (!logins.some((login) => login.id === id)) return undefined;
  const user = await db.selectFrom('users').selectAll().where('id', '=', userId).executeTakeFirstOrThrow();
  const machines = await db
    .selectFrom('machines')
    .selectAll()
    .where('user_id', '=', userId)
    .orderBy('paired_at')
    .execute();
  const targets = await db.selectFrom('targets').selectAll().where('user_id', '=', userId).execute();
  const guests = user.is_owner
    ? await db.selectFrom('users').selectAll().where('is_owner', '=', 0).orderBy('created_at').execute()
    : [];

  const views = new Map(targets.map((target) => [target.id, targetView(target)]));
  const webhook = views.get(userId);
  return {
    user: { id: userId, name: user.name, isOwner: user.is_owner === 1 },
    loginId: id,
    machines: machines.map((machine) => ({
      ...fromJson(machine.label),
      id: machine.id,
      pairedAt: machine.paired_at,
      online: machine.socket_id !== null,
      since: machine.since ?? undefined,
    })),
    logins: logins.map((login) => ({
      id: login.id,
      name: login.name,
      createdAt: login.created_at,
      usedAt: login.used_at,
      push: views.get(login.id),
    })),
    guests: guests.map((guest) => ({
      id: guest.id,
      name: guest.name,
      invitedAt: guest.created_at,
      joined: guest.joined === 1,
    })),
    pushKey,
    webhook: webhook?.format && { ...webhook, format: webhook.format },
  };
}
