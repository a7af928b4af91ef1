// For what the mod does not see: an API error's text, the start of a resumed conversation, a terminal with no mod.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../../../protocol/json.ts';
import { type Block, type Entry, entriesOf, isInterruption } from '../conversation.ts';
import { configFolder } from '../host.ts';

/** Only this much of each end is read, however long the transcript. */
const END_BYTES = 256 * 1024;

const Row = v.object({
  timestamp: v.string(),
  isMeta: v.optional(v.literal(false)),
  isSidechain: v.optional(v.literal(false)),
  isApiErrorMessage: v.optional(v.boolean()),
  message: v.object({
    role: v.string(),
    content: v.union([v.string(), v.array(v.looseObject({ type: v.string(), text: v.optional(v.string()) }))]),
  }),
});

export interface Transcript {
  firstPrompt?: string;
  recent: (Entry & { at: number })[];
  lastTurn?: { outcome: 'done' | 'stopped' | 'error'; endedAt: number };
}

export function transcriptPathOf(cwd: string, sessionId: string): string {
  return join(configFolder(), 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${sessionId}.jsonl`);
}

function rowsAt(file: number, position: number, length: number): v.InferOutput<typeof Row>[] {
  const bytes = Buffer.allocUnsafe(length);
  const text = bytes.toString('utf8', 0, readSync(file, bytes, 0, length, position));
  return text
    .split('\n')
    .map(parseJson)
    .filter((row) => v.is(Row, row));
}

export function readTranscript(path: string, cwd: string): Transcript {
  let file: number;
  try {
    file = openSync(path, 'r');
  } catch {
    // There is none before the first prompt.
    return { recent: [] };
  }
  try {
    const { size } = fstatSync(file);
    const head = rowsAt(file, 0, Math.min(size, END_BYTES));
    const tail = size > END_BYTES ? rowsAt(file, size - END_BYTES, END_BYTES) : head;
    const entriesIn = (rows: typeof head): Transcript['recent'] =>
      rows.flatMap(({ message, timestamp, isApiErrorMessage: failed }) =>
        entriesOf(message.role, message.content, cwd).map(({ kind, text }) => ({
          kind: failed ? 'error' : kind,
          text,
          at: Date.parse(timestamp),
        })),
      );
    return {
      firstPrompt: entriesIn(head).find(({ kind }) => kind === 'user')?.text,
      recent: entriesIn(tail),
      lastTurn: lastTurnOf(tail),
    };
  } finally {
    closeSync(file);
  }
}

/** A turn that did not end with the agent's own words was cut short. */
function lastTurnOf(rows: v.InferOutput<typeof Row>[]): Transcript['lastTurn'] {
  const blocksOf = (content: string | Block[]): Block[] => (typeof content === 'string' ? [] : content);
  const last = rows.findLast(
    ({ message: { role, content } }) => entriesOf(role, content).length > 0 || blocksOf(content).some(isInterruption),
  );
  if (!last) return undefined;
  const finished = entriesOf(last.message.role, last.message.content).at(-1)?.kind === 'agent';
  return {
    outcome: last.isApiErrorMessage ? 'error' : finished ? 'done' : 'stopped',
    endedAt: Date.parse(last.timestamp),
  };
}
