import { expect } from 'vitest';
import { limits } from '../../src/protocol/limits.ts';
import { BusClient } from '../support/bus-client.ts';
import { publisher, sessionIds, test } from '../support/daemon-test.ts';

const diagnostics = (box) => box.read('../.microbridge/flybridge.log');

test('a malformed line is dropped and logged without its content, and the connection lives', async ({ box, ui }) => {
  const adapter = await publisher(box, 'x', {});
  const lines = ['{', 'null', '[]', '7', '{"type":"unheard_of"}', '{"type":"pair_adapter","pairing_url":"hunter2"}'];
  adapter.socket.write(`${lines.join('\n')}\n\n \r\n`);
  adapter.socket.write(Buffer.from([0xff, 0xfe, 0x0a]));
  const times = [1.5, -1, '1', 1e21, undefined].map((time) => ({ updated_at_ms: time }));
  const faults = [{ title: null }, { app: undefined }, { state: 'asleep' }, { id: '' }, ...times];
  for (const fields of faults) adapter.status('x:bad', 'idle', fields);
  adapter.status('x:good', 'idle');
  expect([await adapter.news(), await sessionIds(ui)]).toEqual([[], ['x:good']]);
  expect(diagnostics(box).match(/malformed line from x/g)).toHaveLength(lines.length + 1 + faults.length);
  expect(diagnostics(box)).not.toContain('hunter2');
});

test('titles are cut to length, and half a character never reaches a strict parser', async ({ box, ui }) => {
  const titles = ['a\ud800 \\ud800 \\\udc00 😀', 'y'.repeat(limits.titleChars + 1)];
  await publisher(box, 'x', {}, ...titles.map((title, at) => [`x:${at}`, 'idle', { title, updated_at_ms: 9 - at }]));
  const expected = ['a\ufffd \\ud800 \\\ufffd 😀', `${'y'.repeat(limits.titleChars - 1)}…`];
  expect((await ui.snapshot()).sessions.map(({ title }) => title)).toEqual(expected);
  expect(ui.events.flatMap(({ session }) => session?.title ?? [])).toEqual(expected);
});

test('a line over the limit costs only its sender the connection', async ({ box, ui }) => {
  await publisher(box, 'good', {}, ['good:1', 'idle']);
  const adapter = await publisher(box, 'bad', {}, ['bad:1', 'idle']);
  adapter.socket.write('x'.repeat(limits.busLineChars + 1));
  await Promise.all([adapter.closed, ui.event('session_removed')]);
  expect(await sessionIds(ui)).toEqual(['good:1']);
});

// A heap this small ends the daemon if it keeps what it cannot send.
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=96' };

test('a UI that stops reading is dropped, and the bus carries on', async ({ box }) => {
  await box.startDaemon(SMALL_HEAP);
  const stalled = await BusClient.ui(box.socket);
  stalled.socket.pause();
  const status = ['x:1', 'working', { title: 'x'.repeat(4000) }];
  await publisher(box, 'x', {}, ...Array(Math.ceil((1.2 * limits.clientBacklogBytes) / 4000)).fill(status));
  expect(diagnostics(box)).toContain('disconnected test-ui: it has stopped reading');
  expect(await sessionIds(await BusClient.ui(box.socket))).toEqual(['x:1']);
});

test('huge titles are not kept behind their cut', async ({ box }) => {
  await box.startDaemon(SMALL_HEAP);
  const adapter = await publisher(box, 'x', {});
  // Not Latin-1, so that each character takes two bytes of the heap.
  for (let count = 0; count < 64; count++)
    adapter.status(`x:${count}`, 'awaiting_approval', { title: `→${'x'.repeat(1e6)}` });
  expect(await Promise.race([adapter.handled(), adapter.closed.then(() => 'the daemon died')])).toBeUndefined();
});

test.for([
  ['snapshots', (box) => BusClient.ui(box.socket), { type: 'subscribe' }],
  ['pages of the log', (box) => BusClient.app(box.socket), { type: 'fetch', id: 1, query: { type: 'log' } }],
])('a client that asks for %s and never reads is dropped', async ([, connect, message], { box }) => {
  await box.startDaemon(SMALL_HEAP);
  const app = await BusClient.app(box.socket);
  const command = { type: 'send', sessionId: 'none', text: 'x'.repeat(limits.logDetailChars) };
  for (let id = 0; id < 50; id++) await app.ask({ type: 'command', id, command });
  const flooder = await connect(box);
  flooder.socket.pause().write(`${JSON.stringify(message)}\n`.repeat(30_000));
  await expect.poll(() => diagnostics(box)).toContain('it has stopped reading');
  expect((await app.snapshot()).sessions).toEqual([]);
});

test('sessions are bounded, and all go with their adapter', async ({ box, ui }) => {
  const sessions = Array.from({ length: limits.sessions + 1 }, (_, at) => [`x:${at}`, 'idle', { updated_at_ms: 1 }]);
  const adapter = await publisher(box, 'x', {}, ...sessions);
  expect(await sessionIds(ui)).toHaveLength(limits.sessions);
  const session = { id: 'hook:1', app: 'Hook', state: 'idle', updated_at_ms: 1 };
  expect((await ui.ask({ type: 'ingest_lifecycle', adapter_id: 'hook', session })).ok).toBe(false);
  adapter.socket.end();
  await adapter.closed;
  expect(await sessionIds(ui)).toEqual([]);
});

test('adapters are bounded, and a hello after a refused one counts', async ({ box, ui }) => {
  const adapters = await Promise.all(Array.from({ length: limits.adapters }, (_, at) => publisher(box, `a${at}`, {})));
  const late = await publisher(box, 'late', {}, ['late:1', 'idle']);
  expect([adapters[0].received.length, late.received[0].ok]).toEqual([1, false]);
  late.send({ type: 'hello', adapter: 'a0', protocol_version: 0 });
  late.status('a0:1', 'idle');
  await late.handled();
  expect(await sessionIds(ui)).toEqual(['a0:1']);
});
