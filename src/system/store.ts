import type { Kept, QueuedMessage, SavedSession, Store } from '../core/ports.ts';
import type { Image } from '../protocol/app.ts';
import { limits } from '../protocol/limits.ts';
import type { LogEntry, Outcome } from '../protocol/views.ts';
import { Database } from './database.ts';

// Text from agents may hold NULs and lone surrogates, which SQLite would not give back. So every text column is JSON.
const MIGRATIONS = [
  `CREATE TABLE log (id INTEGER PRIMARY KEY, entry TEXT NOT NULL);
   CREATE TABLE sessions (id TEXT PRIMARY KEY, session TEXT NOT NULL);
   CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, message TEXT NOT NULL, images TEXT NOT NULL);
   CREATE TABLE seen (session_id TEXT PRIMARY KEY, turn_ended_at REAL NOT NULL);
   CREATE TABLE kept (name TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE link_commands (
     id TEXT PRIMARY KEY, nonce TEXT NOT NULL UNIQUE, body_hash TEXT NOT NULL, issued_at REAL NOT NULL,
     keep_until REAL NOT NULL, first_id TEXT NOT NULL, key TEXT UNIQUE, payload_hash TEXT NOT NULL, ack TEXT
   );
   CREATE INDEX link_commands_by_age ON link_commands (keep_until);
   CREATE TABLE link_events (number INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT UNIQUE, minor INTEGER NOT NULL, frame TEXT NOT NULL);
   CREATE TABLE link_announced (id TEXT PRIMARY KEY, record TEXT NOT NULL)`,
];

const json = JSON.stringify;

/** The daemon's database. */
export class SqliteStore implements Store {
  readonly database: Database;

  constructor(path: string) {
    this.database = new Database(path, MIGRATIONS);
  }

  addLogEntry(entry: Omit<LogEntry, 'id'>): number {
    const id = this.database.run('INSERT INTO log (entry) VALUES (?)', json(entry));
    if (id > limits.logEntries) this.database.run('DELETE FROM log WHERE id <= ?', id - limits.logEntries);
    return id;
  }

  finishLogEntry(id: number, { status, message, sessionId }: Outcome): void {
    const changes = json({ outcome: status, message, sessionId });
    this.database.run('UPDATE log SET entry = json_patch(entry, ?) WHERE id = ?', changes, id);
  }

  readLog({ before = Number.MAX_SAFE_INTEGER, limit }: { before?: number; limit: number }): LogEntry[] {
    return this.database
      .rows<{ id: number; entry: string }>('SELECT * FROM log WHERE id < ? ORDER BY id DESC LIMIT ?', before, limit)
      .map(({ id, entry }) => ({ id, ...JSON.parse(entry) }));
  }

  saveSession(session: SavedSession): void {
    this.database.run('REPLACE INTO sessions VALUES (?, ?)', json(session.identity.id), json(session));
  }

  deleteSession(id: string): void {
    this.database.run('DELETE FROM sessions WHERE id = ?', json(id));
  }

  savedSessions(): SavedSession[] {
    return this.database
      .rows<{ session: string }>('SELECT session FROM sessions ORDER BY rowid')
      .map(({ session }) => JSON.parse(session));
  }

  enqueue(message: Omit<QueuedMessage, 'id'>, images: Image[]): number {
    return this.database.run('INSERT INTO queue (message, images) VALUES (?, ?)', json(message), json(images));
  }

  dequeue(id: number): Image[] {
    const [row] = this.database.rows<{ images: string }>('SELECT images FROM queue WHERE id = ?', id);
    this.database.run('DELETE FROM queue WHERE id = ?', id);
    return row ? JSON.parse(row.images) : [];
  }

  queuedMessages(): QueuedMessage[] {
    return this.database
      .rows<{ id: number; message: string }>('SELECT id, message FROM queue ORDER BY id')
      .map(({ id, message }) => ({ id, ...JSON.parse(message) }));
  }

  markSeen(sessionId: string, turnEndedAt: number): void {
    const row = this.database.run('REPLACE INTO seen VALUES (?, ?)', json(sessionId), turnEndedAt);
    if (row > limits.sessions) this.database.run('DELETE FROM seen WHERE rowid <= ?', row - limits.sessions);
  }

  seenMarks(): Map<string, number> {
    const rows = this.database.rows<{ session_id: string; turn_ended_at: number }>('SELECT * FROM seen ORDER BY rowid');
    return new Map(rows.map((row) => [JSON.parse(row.session_id), row.turn_ended_at]));
  }

  atomically<T>(work: () => T): T {
    return this.database.atomically(work);
  }

  kept<T>(name: string): Kept<T> {
    return {
      get: () => {
        const [row] = this.database.rows<{ value: string }>('SELECT value FROM kept WHERE name = ?', name);
        return row && JSON.parse(row.value);
      },
      set: (value) => void this.database.run('REPLACE INTO kept VALUES (?, ?)', name, json(value)),
    };
  }

  close(): void {
    this.database.close();
  }
}
