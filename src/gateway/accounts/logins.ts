// A code works once and buys a token. Only the hashes of both are kept.
import { randomUUID } from 'node:crypto';
import { SIGN_IN_FRAGMENT } from '../../protocol/desk.ts';
import type { SignInCode } from '../../protocol/gateway.ts';
import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import { randomSecret, sha256 } from '../../system/hash.ts';
import { Refusal } from '../refusal.ts';
import type { Store, Write } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import { codeHash, newCode } from './codes.ts';
import { announceAccountAndOwner } from './users.ts';

export interface Login {
  id: string;
  userId: string;
  name: string;
}

const LOGIN = ['id', 'user_id as userId', 'name'] as const;

/** A user has one code at a time, so making another withdraws a link that has leaked. */
export async function newSignInCode(db: Db, publicUrl: string, userId: string, lifeMs: number): Promise<SignInCode> {
  const code = newCode(4);
  const expiresAt = Date.now() + lifeMs;
  await db.deleteFrom('sign_in_codes').where('user_id', '=', userId).execute();
  await db
    .insertInto('sign_in_codes')
    .values({ hash: codeHash(code), user_id: userId, expires_at: expiresAt })
    .execute();
  return { code, link: `${publicUrl}/${SIGN_IN_FRAGMENT}${code}`, expiresAt };
}

export function signInByToken(db: Db, token: string): Promise<Login | undefined> {
  const now = Date.now();
  return db
    .updateTable('logins')
    .set({ used_at: now })
    .where('token_hash', '=', sha256(token))
    .where('used_at', '>', now - limits.loginMs)
    .returning(LOGIN)
    .executeTakeFirst();
}

export function signInByCode(
  store: Store,
  code: string,
  name: string,
): Promise<{ login: Login; token: string } | undefined> {
  return store.write(async (write) => {
    const { db } = write;
    const now = Date.now();
    const spent = await db
      .deleteFrom('sign_in_codes')
      .where('hash', '=', codeHash(code))
      .where('expires_at', '>', now)
      .returning('user_id')
      .executeTakeFirst();
    if (!spent) return undefined;

    const ofUser = db.selectFrom('logins').select('id').where('user_id', '=', spent.user_id);
    const kept = ofUser.orderBy('used_at', 'desc').limit(limits.userLogins - 1);
    await db.deleteFrom('logins').where('id', 'in', ofUser).where('id', 'not in', kept).execute();
    await db.updateTable('users').set({ joined: 1 }).where('id', '=', spent.user_id).execute();
    const token = randomSecret();
    const login = await db
      .insertInto('logins')
      .values({
        id: randomUUID(),
        user_id: spent.user_id,
        token_hash: sha256(token),
        name: oneLine(name, limits.labelChars),
        created_at: now,
        used_at: now,
      })
      .returning(LOGIN)
      .executeTakeFirstOrThrow();
    await announceAccountAndOwner(write, login.userId);
    return { login, token };
  });
}

/** The signal that closes a revoked login's socket takes a moment. Nothing may be done in that moment. */
export async function requireLogin(db: Db, { id }: Login): Promise<void> {
  if (await db.selectFrom('logins').select('id').where('id', '=', id).executeTakeFirst()) return;
  throw new Refusal('This browser has been signed out.');
}

export async function revokeLogin({ db, announce }: Write, userId: string, loginId: string): Promise<void> {
  const login = db.deleteFrom('logins').where('id', '=', loginId).where('user_id', '=', userId);
  if (!(await login.returning('id').executeTakeFirst())) throw new Refusal('You have no such login.');
  // Or whoever held it could come back with a code made beforehand.
  await db.deleteFrom('sign_in_codes').where('user_id', '=', userId).execute();
  announce(`account:${userId}`);
}
