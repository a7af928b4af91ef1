import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { openSqliteFile } from '../../system/database.ts';
import { readSetting, writeSetting } from './settings.ts';
import { Store } from './store.ts';

test('a write that another program locked out does not spoil the next', async ({ onTestFinished }) => {
  const dataFolder = mkdtempSync(join(tmpdir(), 'fb-store-'));
  onTestFinished(() => rmSync(dataFolder, { recursive: true }));
  const store = await Store.open({ dataFolder });
  const other = openSqliteFile(join(dataFolder, 'gateway.db'));
  const alone = () => writeSetting(store.db, 'public_url', 'lost');
  for (const write of [alone, () => store.write(async () => {})]) {
    await sql`pragma busy_timeout = 0`.execute(store.db);
    other.exec('BEGIN IMMEDIATE');
    await expect(write()).rejects.toThrow('locked');
    other.exec('COMMIT');
    await store.write(({ db }) => writeSetting(db, 'public_url', 'kept'));
    expect(await readSetting(store.db, 'public_url')).toBe('kept');
  }
  await store.close();
});
