import { Kysely } from 'kysely';
import { messageOf } from '../../protocol/text.ts';
import type { Log } from '../log.ts';
import type { Backend } from './backend.ts';
import { migrate } from './migrations.ts';
import type { Db } from './tables.ts';

/**
 * Says only that something has changed, and whoever cares then reads the database. So one that is missed is made good
 * by looking again. `machine` is for apps that show it, and `bridge` for the process that holds its socket.
 */
export type Signal = `${'machine' | 'bridge' | 'account'}:${string}` | 'keys';

export interface Write {
  db: Db;
  /** Reaches every process, once the transaction has committed. */
  announce(signal: Signal): void;
}

export interface StoreOptions {
  dataFolder: string;
  databaseUrl?: string;
}

/** The database, and word of changes to it. */
export class Store {
  /** For single statements. Never use it inside `read` or `write`: SQLite has only the one connection. */
  readonly db: Db;
  readonly isShared: boolean;
  readonly #backend: Backend;
  readonly #listeners = new Map<string, Set<() => void>>();
  #stopServing?: () => Promise<void>;

  private constructor(backend: Backend) {
    this.#backend = backend;
    this.isShared = backend.isShared;
    this.db = new Kysely({ dialect: backend.dialect });
  }

  static async open({ dataFolder, databaseUrl }: StoreOptions, log: Log): Promise<Store> {
    const backend = databaseUrl
      ? (await import('./postgres.ts')).postgresBackend(databaseUrl, log)
      : (await import('./sqlite.ts')).sqliteBackend(dataFolder);
    const store = new Store(backend);
    try {
      await store.writeAlone(({ db }) => migrate(db));
      return store;
    } catch (error) {
      await store.close();
      throw new Error(`${backend.name} cannot be opened: ${messageOf(error) || 'it does not answer.'}`);
    }
  }

  /** Begins to hear other processes. */
  async serve(): Promise<void> {
    this.#stopServing = await this.#backend.serve({
      heard: (signal) => this.#tell(signal),
      resumed: () => {
        for (const signal of [...this.#listeners.keys()]) this.#tell(signal);
      },
    });
  }

  /** Sees the database as it was at one moment. */
  read<Result>(work: (db: Db) => Promise<Result>): Promise<Result> {
    return this.db.transaction().setIsolationLevel('repeatable read').setAccessMode('read only').execute(work);
  }

  async write<Result>(work: (write: Write) => Promise<Result>): Promise<Result> {
    const signals = new Set<Signal>();
    const result = await this.db.transaction().execute(async (db) => {
      const result = await work({ db, announce: (signal) => signals.add(signal) });
      await this.#backend.broadcast(db, [...signals]);
      return result;
    });
    for (const signal of signals) this.#tell(signal);
    return result;
  }

  /** One at a time over all processes: for rare writes that check a count or a state first. */
  writeAlone<Result>(work: (write: Write) => Promise<Result>): Promise<Result> {
    return this.write(async (write) => {
      await this.#backend.excludeOthers(write.db);
      return work(write);
    });
  }

  /** Returns the function that stops listening. */
  on(signal: Signal, listener: () => void): () => void {
    const listeners = this.#listeners.get(signal) ?? new Set();
    this.#listeners.set(signal, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(signal);
    };
  }

  async close(): Promise<void> {
    await this.db.destroy();
    await this.#stopServing?.();
  }

  #tell(signal: string): void {
    for (const listener of this.#listeners.get(signal) ?? []) listener();
  }
}
