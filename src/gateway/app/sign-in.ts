import * as v from 'valibot';
import { CLOSE_SIGNED_OUT } from '../../protocol/desk.ts';
import { type AccountFrame, GatewaySignIn } from '../../protocol/gateway.ts';
import { CLOSE_RATE_LIMITED } from '../../protocol/gateway-paths.ts';
import { parseJson } from '../../protocol/json.ts';
import { type Login, signInByCode, signInByToken } from '../accounts/logins.ts';
import type { Context } from '../context.ts';
import type { Party, Peer } from '../peer.ts';

/** Takes an app's first frame, and calls `admit` if that signs it in. */
export function appDoorkeeper(
  { store, rates, metrics, log }: Context,
  peer: Peer<AccountFrame>,
  address: string,
  admit: (login: Login, token: string) => void,
): Party {
  const refuse = (reason: string, code: number, why: string): void => {
    metrics.refusals.inc({ reason });
    peer.close(code, why);
  };
  return {
    async handle([frame = '']) {
      if (!peer.isOpen) return;
      const parsed = v.safeParse(GatewaySignIn, parseJson(frame));
      if (!parsed.success) return refuse('sign_in', CLOSE_SIGNED_OUT, 'The first message must be sign_in.');
      const { token, code, name = 'A browser' } = parsed.output;
      // A token is too long to guess, and others behind the same address must not be able to lock its holder out.
      const known = token && (await signInByToken(store.db, token));
      if (known) return admit(known, token);
      if (code && !rates.guess.allows(address)) return refuse('rate', CLOSE_RATE_LIMITED, 'Too many codes were tried.');
      const granted = code && (await signInByCode(store, code, name));
      if (!granted) return refuse('sign_in', CLOSE_SIGNED_OUT, 'That link or code is wrong, used or expired.');
      log.info('login_created', { userId: granted.login.userId, loginId: granted.login.id });
      admit(granted.login, granted.token);
    },
  };
}
