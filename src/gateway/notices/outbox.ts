import { limits } from '../../protocol/limits.ts';
import type { Context } from '../context.ts';
import { fromJson } from '../store/tables.ts';
import { type Due, schedule } from './due.ts';
import { sendNotice } from './sending.ts';
import { noticeOf } from './wording.ts';

/** Sends the notices that have fallen due. An open socket holds none back: it is no proof that anybody is looking. */
export class Outbox {
  readonly #context: Context;
  readonly #sending = new Set<Promise<void>>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Does not wait for other people's servers. */
  async sendDue(): Promise<void> {
    const { store, log } = this.#context;
    const room = limits.noticesInFlight - this.#sending.size;
    const due = store.db
      .selectFrom('notices')
      .select('id')
      .where('due_at', '<=', Date.now())
      .orderBy('due_at')
      .limit(room);
    // Only one process can delete a row, and that one sends it.
    const claimed = await store.db.deleteFrom('notices').where('id', 'in', due).returningAll().execute();
    for (const { machine_id, body } of claimed) {
      const sending: Promise<void> = this.#send(machine_id, fromJson(body))
        .catch((error) => log.failure('notice_failed', error, { machineId: machine_id }))
        .finally(() => this.#sending.delete(sending));
      this.#sending.add(sending);
    }
  }

  async idle(): Promise<void> {
    await Promise.all(this.#sending);
  }

  async #send(machineId: string, { subject, retry }: Due): Promise<void> {
    const { store, rates, metrics, publicUrl } = this.#context;
    const all = await store.db
      .selectFrom('targets')
      .innerJoin('machines', 'machines.user_id', 'targets.user_id')
      .selectAll('targets')
      .where('machines.id', '=', machineId)
      .where('gone', '=', 0)
      .execute();
    const targets = all.filter(
      ({ id, topics }) => fromJson(topics)[subject.topic] && (!retry || retry.targetId === id),
    );
    const [first] = targets;
    const notice = first && (await store.read((db) => noticeOf(db, publicUrl, machineId, subject)));
    if (!notice) return;
    if (!rates.notice.allows(first.user_id)) return metrics.notices.inc({ result: 'rate_limited' });

    const count = retry?.count ?? 0;
    const retryMs = limits.noticeRetriesMs[count];
    await Promise.all(
      targets.map(async (target) => {
        const { result } = await sendNotice(this.#context, target, notice);
        if (result !== 'unreachable' || retryMs === undefined) return;
        const again = { subject, retry: { targetId: target.id, count: count + 1 } };
        await schedule(this.#context, store.db, machineId, again, retryMs);
      }),
    );
  }
}
