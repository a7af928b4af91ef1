// One attempt at one target, and the record of how it went.
import type { Selectable, Updateable } from 'kysely';
import type { Notice } from '../../protocol/gateway.ts';
import { randomSecret, sha256 } from '../../system/hash.ts';
import type { Context } from '../context.ts';
import { Refusal } from '../refusal.ts';
import type { Store } from '../store/store.ts';
import { fromJson, type Tables } from '../store/tables.ts';

export const RECEIPT_PATH = '/v1/push/receipts/';

export type Target = Selectable<Tables['targets']>;

type Attempt = { result: 'sent'; sentAt: number } | { result: 'gone' | 'refused' | 'unreachable'; error: string };

export async function sendNotice(
  { store, courier, metrics }: Context,
  target: Target,
  notice: Notice,
): Promise<Attempt> {
  const update = (change: Updateable<Tables['targets']>): Promise<void> =>
    store.write(async ({ db, announce }) => {
      // Not if the person has given another address meanwhile.
      await db
        .updateTable('targets')
        .set(change)
        .where('id', '=', target.id)
        .where('address', '=', target.address)
        .execute();
      announce(`account:${target.user_id}`);
    });
  const isPush = target.login_id !== null;
  const receipt = isPush ? randomSecret() : undefined;
  const sentAt = Date.now();
  // First, since the receipt can come before the push service has answered.
  if (receipt) await update({ receipt_hash: sha256(receipt) });

  const attempt = await courier
    .deliver(fromJson(target.address), { ...notice, receiptPath: receipt && RECEIPT_PATH + receipt })
    .then(
      (status): Attempt => {
        if (status >= 200 && status < 300) return { result: 'sent', sentAt };
        if (isPush && (status === 404 || status === 410))
          return { result: 'gone', error: 'The subscription has ended. Turn notifications on again.' };
        return {
          result: status === 429 || status >= 500 ? 'unreachable' : 'refused',
          error: `It answered with status ${status}.`,
        };
      },
      // One message for every cause, or it would tell which names exist on the private network.
      (): Attempt => ({ result: 'unreachable', error: 'It could not be reached, or is not a public address.' }),
    );
  metrics.notices.inc({ result: attempt.result });
  await update(
    attempt.result === 'sent'
      ? { sent_at: sentAt, error: null }
      : { error: attempt.error, gone: Number(attempt.result === 'gone') },
  );
  return attempt;
}

export function recordReceipt(store: Store, secret: string): Promise<void> {
  return store.write(async ({ db, announce }) => {
    const target = await db
      .updateTable('targets')
      .set({ received_at: Date.now(), receipt_hash: null })
      .where('receipt_hash', '=', sha256(secret))
      .returning('user_id')
      .executeTakeFirst();
    if (!target) throw new Refusal('That is not the receipt of a newest push.', 404);
    announce(`account:${target.user_id}`);
  });
}
