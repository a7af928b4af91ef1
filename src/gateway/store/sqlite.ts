import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  CompiledQuery,
  type DatabaseConnection,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
  type TransactionSettings,
} from 'kysely';
import type Libsql from 'libsql';
import { limits } from '../../protocol/limits.ts';
import { openSqliteFile } from '../../system/database.ts';
import { hasCode } from '../../system/errors.ts';
import type { Backend } from './backend.ts';

const KEPT_STATEMENTS = 500;

/** libsql as Kysely's driver expects it, with its statements kept. */
class Connection implements SqliteDatabase {
  readonly #path: string;
  readonly #statements = new Map<string, SqliteStatement>();
  #sqlite?: Libsql.Database;

  constructor(path: string) {
    this.#path = path;
  }

  prepare(sql: string): SqliteStatement {
    if (this.#statements.size >= KEPT_STATEMENTS) this.#statements.clear();
    const statement = this.#statements.get(sql) ?? this.#adapt(this.#open().prepare(sql));
    this.#statements.set(sql, statement);
    return statement;
  }

  close(): void {
    this.#statements.clear();
    this.#sqlite?.close();
    this.#sqlite = undefined;
  }

  #open(): Libsql.Database {
    if (this.#sqlite) return this.#sqlite;
    const sqlite = openSqliteFile(this.#path);
    sqlite.exec(`PRAGMA busy_timeout = ${limits.databaseMs}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      PRAGMA foreign_keys = ON`);
    this.#sqlite = sqlite;
    return sqlite;
  }

  #adapt(statement: Libsql.Statement): SqliteStatement {
    const guarded = <Result>(step: () => Result): Result => {
      try {
        return step();
      } catch (error) {
        // libsql leaves a statement that timed out running, and no later commit on its connection would succeed.
        if (hasCode(error, 'SQLITE_BUSY')) this.close();
        throw error;
      }
    };
    return {
      reader: statement.columns().length > 0,
      all: (values) => guarded(() => statement.all(values)),
      run: (values) => guarded(() => statement.run(values)),
      iterate: (values) => statement.iterate(values),
    };
  }
}

/** SQLite waits for a lock by blocking the thread, so within one process all connections must take turns. */
let lastTurn = Promise.resolve();

class Driver extends SqliteDriver {
  #endTurn?: () => void;

  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    const earlier = lastTurn;
    lastTurn = new Promise((resolve) => {
      this.#endTurn = resolve;
    });
    await earlier;
    return connection;
  }

  override releaseConnection(): Promise<void> {
    this.#endTurn?.();
    return super.releaseConnection();
  }

  /** A writer takes its lock at the start. One that read first would fail, not wait, if a shell command wrote. */
  override async beginTransaction(connection: DatabaseConnection, settings?: TransactionSettings): Promise<void> {
    await connection.executeQuery(
      CompiledQuery.raw(settings?.accessMode === 'read only' ? 'begin' : 'begin immediate'),
    );
  }
}

export function sqliteBackend(folder: string): Backend {
  const path = join(folder, 'gateway.db');
  const config = { database: async () => new Connection(path) };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return {
    name: path,
    dialect: Object.assign(new SqliteDialect(config), { createDriver: () => new Driver(config) }),
    isShared: false,
    excludeOthers: async () => {},
    broadcast: async () => {},
    // A second server would hear nothing of the first. Shell commands may still open the database.
    async serve() {
      const lock = openSqliteFile(join(folder, 'gateway.lock'));
      try {
        lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
        return async () => void lock.close();
      } catch (error) {
        lock.close();
        if (!hasCode(error, 'SQLITE_BUSY')) throw error;
        throw new Error(`A gateway is already running in ${folder}. Several can share only PostgreSQL.`);
      }
    },
  };
}
