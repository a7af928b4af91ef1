import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../../../protocol/json.ts';
import { watchPath } from '../../../system/watch.ts';
import { type Entry, entriesOf, isInterruption } from '../conversation.ts';
import { configFolder } from '../host.ts';
import type { Report } from '../plugin/wire.ts';

/** However long the transcript, this much of each end is read at first, and at most this much of each addition. */
const WINDOW_BYTES = 1024 * 1024;

const Content = v.union([v.string(), v.array(v.looseObject({ type: v.string(), text: v.optional(v.string()) }))]);
const common = { timestamp: v.string(), isSidechain: v.optional(v.literal(false)) };
const MessageRow = v.object({
  ...common,
  isMeta: v.optional(v.literal(false)),
  isCompactSummary: v.optional(v.literal(false)),
  isApiErrorMessage: v.optional(v.boolean()),
  effort: v.optional(v.unknown()),
  message: v.object({ role: v.string(), content: Content }),
});
/** A message that joined a running turn. */
const SteerRow = v.object({ ...common, attachment: v.object({ type: v.literal('queued_command'), prompt: Content }) });

export function transcriptPathOf(cwd: string, sessionId: string): string {
  return join(configFolder(), 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${sessionId}.jsonl`);
}

/** Follows what a terminal writes down. Unlike a hook on each message, this costs the agent nothing. */
export class Transcript {
  readonly path: string;
  firstPrompt?: string;
  /** How the conversation stands, if it is not mid-turn. */
  lastTurn: Report['lastTurn'];
  effort?: { level: string; usedAt: number };
  readonly #cwd: string;
  readonly #stopWatching: () => void;
  #offset = 0;

  constructor(path: string, cwd: string, onGrowth: () => void) {
    this.path = path;
    this.#cwd = cwd;
    this.#stopWatching = watchPath(path, onGrowth);
  }

  /** What has been added since the last call. */
  read(): (Entry & { at: number })[] {
    let file: number;
    try {
      file = openSync(this.path, 'r');
    } catch {
      // There is none before the first prompt. One that cannot be read must not hold up state and prompts.
      return [];
    }
    try {
      const { size } = fstatSync(file);
      const start = Math.max(this.#offset, size - WINDOW_BYTES);
      if (this.#offset === 0 && start > 0) this.#take(file, 0, WINDOW_BYTES);
      return start < size ? this.#take(file, start, size - start) : [];
    } finally {
      closeSync(file);
    }
  }

  close(): void {
    this.#stopWatching();
  }

  #take(file: number, position: number, length: number): (Entry & { at: number })[] {
    const buffer = Buffer.allocUnsafe(length);
    const bytes = buffer.subarray(0, readSync(file, buffer, 0, length, position));
    const wholeLines = bytes.lastIndexOf('\n') + 1;
    this.#offset = position + wholeLines;
    const entries = bytes
      .toString('utf8', 0, wholeLines)
      .split('\n')
      .flatMap((line) => this.#takeRow(parseJson(line)));
    this.firstPrompt ??= entries.find(({ kind }) => kind === 'user')?.text;
    return entries;
  }

  #takeRow(row: unknown): (Entry & { at: number })[] {
    if (v.is(SteerRow, row))
      return entriesOf('user', row.attachment.prompt).map((entry) => ({ ...entry, at: Date.parse(row.timestamp) }));
    if (!v.is(MessageRow, row)) return [];
    const { role, content } = row.message;
    const at = Date.parse(row.timestamp);
    const entries = entriesOf(role, content, this.#cwd);
    if (typeof row.effort === 'string') this.effort = { level: row.effort, usedAt: at };
    if (entries.length > 0 || (typeof content !== 'string' && content.some(isInterruption))) {
      // A turn that did not end with the agent's own words was cut short.
      const outcome = row.isApiErrorMessage ? 'error' : entries.at(-1)?.kind === 'agent' ? 'done' : 'stopped';
      this.lastTurn = { outcome, endedAt: at };
    }
    return entries.map(({ kind, text }) => ({ kind: row.isApiErrorMessage ? 'error' : kind, text, at }));
  }
}
