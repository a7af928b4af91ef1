// Where a user's notices go: a push subscription for each login, and one webhook.
import type { TargetView, Topics, Webhook } from '../../protocol/gateway.ts';
import type { Login } from '../accounts/logins.ts';
import type { Context } from '../context.ts';
import { Refusal } from '../refusal.ts';
import type { Store } from '../store/store.ts';
import { type Db, fromJson, toJson } from '../store/tables.ts';
import { type Address, urlOf } from './courier.ts';
import { sendNotice, type Target } from './sending.ts';
import { testNotice } from './wording.ts';

type Kind = 'push' | 'webhook';

const targetId = (login: Login, kind: Kind): string => (kind === 'push' ? login.id : login.userId);

function findTarget(db: Db, login: Login, kind: Kind): Promise<Target | undefined> {
  return db.selectFrom('targets').selectAll().where('id', '=', targetId(login, kind)).executeTakeFirst();
}

/** Without an address, or with the same one, only the topics change. */
export function setTarget(
  { store, courier }: Context,
  login: Login,
  kind: Kind,
  to: Address | undefined,
  topics: Topics,
): Promise<void> {
  return store.writeAlone(async ({ db, announce }) => {
    const id = targetId(login, kind);
    const held = await findTarget(db, login, kind);
    const address = to && toJson(to);
    announce(`account:${login.userId}`);
    if (held && (!address || address === held.address)) {
      await db
        .updateTable('targets')
        .set({ topics: toJson(topics) })
        .where('id', '=', id)
        .execute();
      return;
    }
    if (!to || !address) throw new Refusal('Give the address of the webhook.');
    courier.check(urlOf(to));
    // A browser that signs in anew keeps its subscription, and must not get everything twice.
    await db
      .deleteFrom('targets')
      .where('user_id', '=', login.userId)
      .where((row) => row('id', '=', id).or('address', '=', address))
      .execute();
    const login_id = kind === 'push' ? login.id : null;
    await db
      .insertInto('targets')
      .values({ id, user_id: login.userId, login_id, address, topics: toJson(topics), gone: 0 })
      .execute();
  });
}

export function removeTarget(store: Store, login: Login, kind: Kind): Promise<void> {
  return store.write(async ({ db, announce }) => {
    await db.deleteFrom('targets').where('id', '=', targetId(login, kind)).execute();
    announce(`account:${login.userId}`);
  });
}

/** Returns when it was sent. */
export async function testTarget(context: Context, login: Login, kind: Kind): Promise<number> {
  context.rates.notice.demand(login.userId, 'notifications');
  const target = await findTarget(context.store.db, login, kind);
  if (!target) throw new Refusal(kind === 'push' ? 'Turn notifications on first.' : 'Add a webhook first.');
  const attempt = await sendNotice(context, target, testNotice(context.publicUrl));
  if (attempt.result !== 'sent') throw new Refusal(attempt.error);
  return attempt.sentAt;
}

export function targetView(target: Target): TargetView & Partial<Pick<Webhook, 'format'>> {
  const address = fromJson(target.address);
  return {
    host: urlOf(address).host,
    format: 'format' in address ? address.format : undefined,
    topics: fromJson(target.topics),
    gone: target.gone === 1,
    sentAt: target.sent_at ?? undefined,
    receivedAt: target.received_at ?? undefined,
    error: target.error ?? undefined,
  };
}
