import { limits } from '../protocol/limits.ts';
import { newestKeyNumber } from './bridges/keys.ts';
import { detach, endLeases, renewLease } from './bridges/presence.ts';
import type { Context } from './context.ts';
import type { Outbox } from './notices/outbox.ts';
import { prune } from './pruning.ts';
import type { Sockets } from './sockets.ts';
import { coalesced } from './timing.ts';
import { expireApprovals } from './v1/approvals.ts';
import { expireCommands } from './v1/delivery.ts';

/** The longest gap between rounds. It also finds what a process that died, or a shell command, has left to do. */
const BEAT_MS = limits.processLeaseMs / 3;
/** The shortest, so that many deadlines close together make one round. */
const REST_MS = 200;
const PRUNE_MS = 10 * 60_000;

/** All that is done because time has passed. Each piece is safe for several processes to do at once. */
export class Chores {
  /** Resolves after a whole round. */
  readonly run: () => Promise<void>;
  readonly #context: Context;
  readonly #sockets: Sockets;
  readonly #outbox: Outbox;
  readonly #prune: () => Promise<void>;
  #pruning?: Promise<void>;
  #prunedAt = 0;

  constructor(context: Context, sockets: Sockets, outbox: Outbox) {
    this.#context = context;
    this.#sockets = sockets;
    this.#outbox = outbox;
    const failed = (error: unknown): void => context.log.failure('chores_failed', error);
    this.run = coalesced(() => this.#round(), failed);
    this.#prune = coalesced(() => prune(context), failed);
    context.store.on('keys', this.run);
  }

  /** Also waits for what a round only begins. */
  async finish(): Promise<void> {
    await this.run();
    await Promise.all([this.#pruning, this.#outbox.idle()]);
  }

  async #round(): Promise<void> {
    const context = this.#context;
    const { store, alarm, rates } = context;
    const { bridges } = this.#sockets;
    alarm.ringBy(Date.now() + BEAT_MS);
    this.#sockets.checkPulses();
    for (const rate of Object.values(rates)) rate.forgetFull();

    if (!(await renewLease(context))) for (const bridge of bridges) bridge.reconnect('The gateway was held up.');
    await endLeases(store, { before: Date.now() - limits.processLeaseMs });
    for (const departure of context.unrecordedDepartures) await detach(context, departure);
    await expireCommands(context);
    await expireApprovals(context);
    await this.#outbox.sendDue();
    const newestKey = await newestKeyNumber(store.db);
    for (const bridge of bridges) bridge.tend(newestKey);
    alarm.ringBy(Math.max(await this.#nextDeadline(), Date.now() + REST_MS));

    if (Date.now() - this.#prunedAt < PRUNE_MS || context.isDraining) return;
    this.#prunedAt = Date.now();
    // Not awaited: a long prune must not cost the process its lease.
    this.#pruning = this.#prune();
  }

  async #nextDeadline(): Promise<number> {
    const deadlines = await this.#context.store.db
      .selectNoFrom(({ selectFrom }) => [
        selectFrom('notices')
          .select(({ fn }) => fn.min('due_at').as('at'))
          .as('notice'),
        selectFrom('commands')
          .select(({ fn }) => fn.min('expires_at').as('at'))
          .where('outcome', 'is', null)
          .as('command'),
        selectFrom('approvals')
          .select(({ fn }) => fn.min('expires_at').as('at'))
          .where('body', 'is not', null)
          .as('approval'),
      ])
      .executeTakeFirstOrThrow();
    return Math.min(...Object.values(deadlines).filter((at) => at !== null));
  }
}
