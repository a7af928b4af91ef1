import type { Dialect } from 'kysely';
import type { Db } from './tables.ts';

export interface Listener {
  heard(signal: string): void;
  /** Signals may have been missed, and none will be from now on. */
  resumed(): void;
}

/** All that differs between SQLite and PostgreSQL. */
export interface Backend {
  /** For messages. It holds no password. */
  name: string;
  dialect: Dialect;
  /** Whether other gateway processes may be serving from it. */
  isShared: boolean;
  /** Until this transaction ends, any other that asks for the same waits. */
  excludeOthers(transaction: Db): Promise<void>;
  /** Tells the other processes, if and when this transaction commits. */
  broadcast(transaction: Db, signals: string[]): Promise<void>;
  /** Called once by a process that serves. Returns the function that ends it. */
  serve(listener: Listener): Promise<() => Promise<void>>;
}
