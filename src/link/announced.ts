import type { Database } from '../system/database.ts';

/** What the gateway was last told of each session or approval. After a restart, what has gone meanwhile is found here. */
export class Announced<Record> {
  readonly #database: Database;
  readonly #records: Map<string, Record>;
  readonly #warn: (error: unknown) => void;

  constructor(database: Database, prefix: 'ses_' | 'apr_', warn: (error: unknown) => void) {
    this.#database = database;
    this.#warn = warn;
    const rows = database.rows<{ id: string; record: string }>(
      'SELECT * FROM link_announced WHERE id LIKE ?',
      `${prefix}%`,
    );
    this.#records = new Map(rows.map(({ id, record }) => [id, JSON.parse(record)]));
  }

  get(id: string): Record | undefined {
    return this.#records.get(id);
  }

  ids(): string[] {
    return [...this.#records.keys()];
  }

  set(id: string, record: Record): void {
    this.#records.set(id, record);
    this.#write('REPLACE INTO link_announced VALUES (?, ?)', id, JSON.stringify(record));
  }

  delete(id: string): void {
    if (this.#records.delete(id)) this.#write('DELETE FROM link_announced WHERE id = ?', id);
  }

  /** A full disk must not reach the agents, whose events this follows. */
  #write(sql: string, ...values: string[]): void {
    try {
      this.#database.run(sql, ...values);
    } catch (error) {
      this.#warn(error);
    }
  }
}
