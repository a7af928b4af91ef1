import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
  type TransactionSettings,
} from 'kysely';
import { limits } from '../../protocol/limits.ts';
import { Database, openSqliteFile } from '../../system/database.ts';
import { AlreadyRunning } from '../../system/unix-socket.ts';
import type { Backend } from './backend.ts';

const KEPT_STATEMENTS = 500;

function open(path: string): SqliteDatabase {
  const sqlite = openSqliteFile(path);
  sqlite.exec(`PRAGMA busy_timeout = ${limits.databaseMs}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON`);
  const statements = new Map<string, SqliteStatement>();
  const prepare = (sql: string): SqliteStatement => {
    const statement = sqlite.prepare(sql);
    return {
      reader: statement.columns().length > 0,
      all: (values) => statement.all(values),
      run: (values) => statement.run(values),
      iterate: (values) => statement.iterate(values),
    };
  };
  return {
    close: () => sqlite.close(),
    prepare(sql) {
      if (statements.size >= KEPT_STATEMENTS) statements.clear();
      const statement = statements.get(sql) ?? prepare(sql);
      statements.set(sql, statement);
      return statement;
    },
  };
}

/** A writer takes its lock at the start. One that read first would fail, not wait, if a shell command wrote meanwhile. */
class EagerDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection, settings?: TransactionSettings): Promise<void> {
    await connection.executeQuery(
      CompiledQuery.raw(settings?.accessMode === 'read only' ? 'begin' : 'begin immediate'),
    );
  }
}

export function sqliteBackend(folder: string): Backend {
  const path = join(folder, 'gateway.db');
  class Dialect extends SqliteDialect {
    override createDriver(): Driver {
      return new EagerDriver({ database: async () => open(path) });
    }
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return {
    name: path,
    dialect: new Dialect({ database: async () => open(path) }),
    isShared: false,
    excludeOthers: async () => {},
    broadcast: async () => {},
    // A second server would hear nothing of the first. Shell commands may still open the database.
    async serve() {
      try {
        const lock = new Database(join(folder, 'gateway.lock'), ['SELECT 1']);
        return async () => lock.close();
      } catch (error) {
        if (!(error instanceof AlreadyRunning)) throw error;
        throw new Error(`A gateway is already running in ${folder}. Several can share only PostgreSQL.`);
      }
    },
  };
}
