import { closeSync, existsSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import type Libsql from 'libsql';
import { messageOf } from '../protocol/text.ts';
import { hasCode } from './errors.ts';
import { AlreadyRunning } from './unix-socket.ts';

type Value = string | number | null;

export function openSqliteFile(path: string): Libsql.Database {
  // SQLite gives its journal the mode of the file. Closing one that is in use would drop this process's locks on it.
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  const Sqlite: typeof Libsql = createRequire(import.meta.url)('libsql');
  return new Sqlite(path);
}

/** A SQLite file that this process alone holds, which also makes it the lock between two daemons. */
export class Database {
  readonly #sqlite: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement>();

  /** `migrations` are applied in order, each once. The file's `user_version` counts those that it has had. */
  constructor(path: string, migrations: readonly string[]) {
    this.#sqlite = openSqliteFile(path);
    try {
      this.#sqlite.exec(
        'PRAGMA busy_timeout = 300; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL',
      );
      this.atomically(() => this.#migrate(migrations));
    } catch (error) {
      this.#sqlite.close();
      if (hasCode(error, 'SQLITE_BUSY')) throw new AlreadyRunning(`A daemon is already running: it holds ${path}.`);
      throw new Error(`${path} cannot be opened: ${messageOf(error)}`);
    }
  }

  /** Returns the id of the row that it inserted, if it did. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#prepare(sql).run(values).lastInsertRowid);
  }

  rows<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepare(sql).all(values) as Row[];
  }

  atomically<T>(work: () => T): T {
    return this.#sqlite.inTransaction ? work() : this.#sqlite.transaction(work).immediate();
  }

  close(): void {
    this.#statements.clear();
    this.#sqlite.close();
  }

  #prepare(sql: string): Libsql.Statement {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #migrate(migrations: readonly string[]): void {
    const version = this.rows<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0;
    if (version > migrations.length) throw new Error('a newer Flybridge wrote it. Upgrade Flybridge.');
    if (version === migrations.length) return;
    this.#sqlite.exec(`${migrations.slice(version).join(';')}; PRAGMA user_version = ${migrations.length}`);
  }
}
