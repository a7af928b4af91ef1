import type { Ask, ResultOf } from '../../protocol/gateway.ts';
import { limits } from '../../protocol/limits.ts';
import { type Login, newSignInCode, requireLogin, revokeLogin } from '../accounts/logins.ts';
import { revokeMachines } from '../accounts/machines.ts';
import { approvePairing, findPairing, rejectPairing } from '../accounts/pairings.ts';
import { addUser, removeGuest, requireOwner } from '../accounts/users.ts';
import type { Context } from '../context.ts';
import { removeTarget, setTarget, testTarget } from '../notices/targets.ts';
import { Refusal } from '../refusal.ts';

/** Everything that a person can do to their account. Each query is bound to their own user id. */
export async function answerAsk(context: Context, login: Login, ask: Ask): Promise<ResultOf<Ask['type']>> {
  const { store, rates, log, publicUrl } = context;
  const { userId } = login;
  await requireLogin(store.db, login);
  if ('code' in ask) rates.guess.demand(userId, 'pairing codes have been tried');

  switch (ask.type) {
    case 'find_pairing':
      return findPairing(store.db, userId, ask.code);
    case 'approve_pairing': {
      const machineId = await approvePairing(store, userId, ask.code);
      log.info('machine_paired', { userId, machineId });
      return { machineId };
    }
    case 'reject_pairing':
      await rejectPairing(store, ask.code);
      return null;
    case 'revoke_machine':
      if (!(await store.write((write) => revokeMachines(write, userId, ask.machineId))))
        throw new Refusal('You have no such machine.');
      log.info('machine_revoked', { userId, machineId: ask.machineId });
      return null;
    case 'revoke_login':
      await store.write((write) => revokeLogin(write, userId, ask.loginId));
      log.info('login_revoked', { userId, loginId: ask.loginId });
      return null;
    case 'new_sign_in_code':
      return store.writeAlone(({ db }) => newSignInCode(db, publicUrl, userId, limits.signInLinkMs));
    case 'invite':
      return store.writeAlone(async ({ db, announce }) => {
        await requireOwner(db, userId);
        announce(`account:${userId}`);
        return newSignInCode(db, publicUrl, await addUser(db, ask.name, 'guest'), limits.invitationMs);
      });
    case 'remove_user':
      await requireOwner(store.db, userId);
      await store.writeAlone((write) => removeGuest(write, ask.userId));
      log.info('user_removed', { userId: ask.userId });
      return null;
    case 'set_push':
      await setTarget(context, login, 'push', ask.subscription, ask.topics);
      return null;
    case 'set_webhook':
      await setTarget(context, login, 'webhook', ask.webhook, ask.topics);
      return null;
    case 'remove_target':
      await removeTarget(store, login, ask.target);
      return null;
    case 'test_target':
      return { sentAt: await testTarget(context, login, ask.target) };
  }
}
