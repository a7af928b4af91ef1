// What the core needs from the machine. It does no I/O of its own.
import type { ConfigFile } from '../protocol/config.ts';
import type { Activity, LogEntry, Outcome, Status, Workspace } from '../protocol/views.ts';
import type { Facts, Message, SessionIdentity, Worktree } from './agent.ts';

export interface Clock {
  now(): number;
  /** Returns a function that cancels. A delay of 0 means once the current input has been handled. */
  after(milliseconds: number, run: () => void): () => void;
}

export interface SavedSession {
  identity: SessionIdentity;
  facts: Facts;
  status: Status;
  statusSince: number;
  activity: Activity[];
}

export interface Caller {
  door: string;
  who: string;
  /** The environment variable that marks a command line as run by an agent. */
  runByAgent?: string;
  /** It has only a gateway's signature behind it, and no proof of a person. */
  remote?: true;
}

export interface QueuedMessage {
  id: number;
  sessionId: string;
  at: number;
  text: string;
  caller: Caller;
}

/** Every write is durable by the time it returns. */
export interface Store {
  addLogEntry(entry: Omit<LogEntry, 'id'>): number;
  finishLogEntry(id: number, outcome: Outcome): void;
  readLog(page: { before?: number; limit: number }): LogEntry[];

  saveSession(session: SavedSession): void;
  deleteSession(id: string): void;
  savedSessions(): SavedSession[];

  enqueue(message: Omit<QueuedMessage, 'id'>, images: Message['images']): number;
  /** Removes a message, and returns its images. */
  dequeue(id: number): Message['images'];
  queuedMessages(): QueuedMessage[];

  markSeen(sessionId: string, turnEndedAt: number): void;
  seenMarks(): Map<string, number>;

  /** One small named value, for state that needs no table of its own. */
  kept<T>(name: string): Kept<T>;
  atomically<T>(work: () => T): T;
}

export interface Kept<T> {
  get(): T | undefined;
  set(value: T): void;
}

export interface ConfigStorage {
  /** Throws, naming the line, if the file is invalid. */
  read(): Promise<ConfigFile>;
  /** Sets the given keys, removes those given as undefined, and keeps everything else. */
  write(changes: ConfigFile): Promise<ConfigFile>;
}

/** `other` is a device, a pipe or a socket, or whatever could not be examined. */
export type EntryKind = 'file' | 'folder' | 'link' | 'other';

export interface DiskEntry {
  kind: EntryKind;
  /** Permission bits. */
  mode: number;
  /** A link's own text. */
  target?: string;
}

export interface Listed {
  name: string;
  kind: EntryKind;
}

/** What rating a request needs to see of the machine. Paths are absolute, and nothing here throws. */
export interface Disk {
  /** Does not follow a final link. Undefined if nothing is there. */
  entry(path: string): DiskEntry | undefined;
  /** Undefined if the folder cannot be listed whole in `most` entries. */
  list(folder: string, most: number): Listed[] | undefined;
  /** Undefined unless it is a small, readable, regular file. */
  text(path: string): string | undefined;
  /** What a git index lists, a submodule being a `folder`. Undefined if that cannot be told. */
  tracked(indexPath: string): Listed[] | undefined;
  /** From our own environment, which stands in for the agent's. */
  variable(name: string): string | undefined;
  processId?: number;
}

export interface Paths {
  home: string;
  workspaceOf(cwd: string): Workspace;
  /** The absolute path of a folder as a person typed it. Throws if it is not one. */
  folder(typed: string): string;
  /** The folder with symlinks resolved, and if it is in a linked git worktree, its counterpart in the main one. */
  placesOf(folder: string): string[];
  /** Without it, nothing is Tier A. */
  disk?: Disk;
}

export interface Worktrees {
  /** A new worktree of the repository that `folder` is in, and that folder's counterpart in it. */
  add(folder: string): Promise<{ worktree: Worktree; cwd: string }>;
  /** Does nothing to one that differs in any way from how it began. */
  removeIfUntouched(worktree: Worktree): Promise<void>;
}

export interface Ports {
  worktrees(): Promise<Worktrees>;
  clock: Clock;
  store: Store;
  configStorage: ConfigStorage;
  paths: Paths;
  sha256(text: string): string;
  warn(message: string): void;
}
