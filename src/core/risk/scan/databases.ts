import { type Call, setOf } from './call.ts';
import type { Scan } from './scan.ts';

export const DATABASE_CLIENTS = setOf(
  'psql mysql mariadb sqlite3 duckdb sqlcmd mongo mongosh redis-cli clickhouse-client',
);

const DROPS =
  /\bdrop\s+(table|database|schema|index|view|column|user|role|owned)\b|\btruncate\s+[\w"`]|\bflush(all|db)\b|\.drop(Database)?\(/i;
const DELETES_EVERY_ROW = /\bdelete\s+from\s+[\w."`]+\s*(;|$)/i;

export function isDestructiveSql(text: string): boolean {
  return DROPS.test(text) || DELETES_EVERY_ROW.test(text);
}

export function scanDatabase(scan: Scan, { program, args, input }: Call): void {
  if (DATABASE_CLIENTS.has(program) && [...args, input].some(isDestructiveSql)) {
    scan.findings.note('destructive', 'Drops or empties database objects');
  }
}
