import type { Kept } from '../core/ports.ts';
import { type CommandBody, device } from '../protocol/device.ts';
import { limits } from '../protocol/limits.ts';
import { canonicalJson } from '../protocol/signed-text.ts';
import type { Database } from '../system/database.ts';
import { sha256 } from '../system/hash.ts';
import { rejected, type Verdict } from './acks.ts';
import type { Verified } from './guard.ts';

const PRUNE_EVERY_MS = 60_000;

interface Row {
  id: string;
  nonce: string;
  body_hash: string;
  /** The command that ran for this one: itself, unless it repeated another's idempotency key. */
  first_id: string;
  key: string | null;
  payload_hash: string;
  ack: string | null;
}

/** These change nothing, so their results are kept only briefly, and a repeat may be answered afresh. */
export function onlyReads({ type }: CommandBody): boolean {
  return type === 'device.probe' || type === 'project.list' || type === 'agent.get_status';
}

/** Every signed command that could still be replayed or repeated. It is recorded before it is run. */
export class Ledger {
  readonly #database: Database;
  /** The newest `issuedAt` of all that has been pruned. If the clock is set back, these are still refused. */
  readonly #forgotten: Kept<number>;
  #forgottenUpTo: number;
  #count = 0;
  #prunedAt = 0;

  constructor(database: Database, forgotten: Kept<number>) {
    this.#database = database;
    this.#forgotten = forgotten;
    this.#forgottenUpTo = forgotten.get() ?? 0;
  }

  /** The guard's steps 6 and 7. Gives the id of the command whose result answers this one, which may be itself. */
  admit({ body, text }: Verified, now: number, canRun: boolean): { firstId: string; isNew: boolean } {
    const { commandId: id } = body;
    // Hashed, because SQLite would cut text short at a NUL.
    const [nonce, key, bodyHash] = [body.nonce, body.idempotencyKey, text].map((each) =>
      sha256(JSON.stringify(each)),
    ) as [string, string, string];
    const payloadHash = sha256(canonicalJson([body.type, body.payload]));
    const issuedAt = Date.parse(body.issuedAt);
    if (Math.abs(now - this.#prunedAt) > PRUNE_EVERY_MS) this.#prune(now);

    const rows = this.#database.rows<Row>(
      'SELECT * FROM link_commands WHERE id = ? OR nonce = ? OR key = ?',
      id,
      nonce,
      key,
    );
    const same = rows.find((row) => row.body_hash === bodyHash);
    if (same) return { firstId: same.first_id, isNew: false };
    if (issuedAt <= this.#forgottenUpTo || rows.some((row) => row.id === id || row.nonce === nonce)) {
      throw rejected('replayed', 'Its id or its nonce has been used before.');
    }
    const [first] = rows;
    if (first && first.payload_hash !== payloadHash)
      throw rejected('invalid_payload', 'Its idempotency key belongs to a different command.');
    if (!first && !canRun) throw rejected('provider_error', 'Too many commands are under way. Try again.');
    if (this.#count >= limits.linkCommands)
      throw rejected('provider_error', 'This machine remembers too many recent commands. Try again later.');

    const keepUntil = issuedAt + (first || onlyReads(body) ? device.nonceMs : limits.linkResultMs);
    const firstId = first?.id ?? id;
    // The first must outlast every repeat that points to it.
    if (first)
      this.#database.run('UPDATE link_commands SET keep_until = max(keep_until, ?) WHERE id = ?', keepUntil, firstId);
    const values = [id, nonce, bodyHash, issuedAt, keepUntil, firstId, first ? null : key, payloadHash];
    this.#database.run('INSERT INTO link_commands VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)', ...values);
    this.#count++;
    return { firstId, isNew: !first };
  }

  /** A command that the guard rejected did not run, so its key is free for another try. */
  finish(id: string, verdict: Verdict): void {
    const key = verdict.status === 'rejected' ? 'NULL' : 'key';
    this.#database.run(`UPDATE link_commands SET ack = ?, key = ${key} WHERE id = ?`, JSON.stringify(verdict), id);
  }

  verdictOf(id: string): Verdict | undefined {
    const ack = this.#database.rows<Pick<Row, 'ack'>>('SELECT ack FROM link_commands WHERE id = ?', id)[0]?.ack;
    return ack ? JSON.parse(ack) : undefined;
  }

  /** Commands that were running when an earlier daemon ended. */
  unfinished(): string[] {
    return this.#database
      .rows<Pick<Row, 'id'>>('SELECT id FROM link_commands WHERE ack IS NULL AND first_id = id')
      .map(({ id }) => id);
  }

  #prune(now: number): void {
    const one = (sql: string, ...values: number[]): number =>
      this.#database.rows<{ value: number | null }>(sql, ...values)[0]?.value ?? 0;
    this.#database.atomically(() => {
      const newest = one('SELECT max(issued_at) AS value FROM link_commands WHERE keep_until < ?', now);
      if (newest > this.#forgottenUpTo) this.#forgotten.set(newest);
      this.#database.run('DELETE FROM link_commands WHERE keep_until < ?', now);
      this.#forgottenUpTo = Math.max(newest, this.#forgottenUpTo);
    });
    this.#count = one('SELECT count(*) AS value FROM link_commands');
    this.#prunedAt = now;
  }
}
