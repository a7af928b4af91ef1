import { existsSync } from 'node:fs';
import { limits } from '../protocol/limits.ts';
import type { LogEntry } from '../protocol/views.ts';
import { userHome } from '../system/home.ts';
import { connectIfRunning } from './client.ts';
import { shortSessionIds } from './ids.ts';
import { print } from './output.ts';
import { type Cell, table } from './table.ts';

/** Newest first: from the daemon, or from its database when it is not running. */
async function newest(count: number): Promise<LogEntry[]> {
  const daemon = await connectIfRunning();
  if (!daemon) {
    const { database } = userHome();
    if (!existsSync(database)) return [];
    const store = new (await import('../system/store.ts')).SqliteStore(database);
    return store.readLog({ limit: count });
  }
  try {
    const entries: LogEntry[] = [];
    while (entries.length < count) {
      const limit = Math.min(count - entries.length, limits.logPageEntries);
      const page = await daemon.app.fetch({ type: 'log', before: entries.at(-1)?.id, limit });
      entries.push(...page);
      if (page.length < limit) break;
    }
    return entries;
  } finally {
    daemon.close();
  }
}

function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

function text(entries: LogEntry[]): string {
  if (entries.length === 0) return 'Nothing has been answered or started yet.';
  const shortIds = shortSessionIds([...new Set(entries.flatMap(({ sessionId }) => sessionId ?? []))]);
  const rows = entries.map(({ at, action, who, door, sessionId, outcome, message, detail }): Cell[] => [
    [localTime(at), 'dim'],
    action,
    who,
    door,
    shortIds.get(sessionId ?? '') ?? '',
    [outcome, outcome === 'done' ? undefined : outcome === 'failed' ? 'red' : 'yellow'],
    (outcome === 'done' ? detail : [message, detail].filter(Boolean).join(' · ')).replaceAll('\n', ' ⏎ '),
  ]);
  return table(['WHEN', 'ACTION', 'WHO', 'DOOR', 'SESSION', 'OUTCOME', 'WHAT'], rows);
}

export async function log({ limit }: { limit: number }): Promise<void> {
  const entries = (await newest(limit)).reverse();
  print({ entries }, () => text(entries));
}
