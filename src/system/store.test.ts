import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/core-rig.ts';
import { Database } from './database.ts';
import { SqliteStore } from './store.ts';

test('the log gives back any text, newest first and in pages', () => {
  const store = new SqliteStore(join(scratchFolder(), 'test.db'));
  const details = ['a\u0000b', '\ud800', '"\'😀'];
  const ids = details.map((detail) => store.addLogEntry({ detail, sessionId: 's', outcome: 'unknown' }));
  for (const id of ids) store.finishLogEntry(id, { status: 'done', message: 'ok\u0000' });
  const pages = [store.readLog({ limit: 2 }), store.readLog({ before: ids[1], limit: 2 })];
  expect(pages.flat().reverse()).toEqual(
    details.map((detail, at) => ({ id: ids[at], detail, sessionId: 's', outcome: 'done', message: 'ok\u0000' })),
  );
});

test('a transaction that fails leaves nothing', () => {
  const store = new SqliteStore(join(scratchFolder(), 'test.db'));
  const id = store.enqueue({ text: 'kept' }, []);
  const work = () => {
    store.dequeue(id);
    throw new Error('disk full');
  };
  expect(() => store.atomically(work)).toThrow('disk full');
  expect(store.queuedMessages()).toEqual([{ id, text: 'kept' }]);
});

test('a database that cannot be used is named', () => {
  const path = join(scratchFolder(), 'test.db');
  expect(() => new Database(path, ['not SQL'])).toThrow(`${path} cannot be opened`);
});
