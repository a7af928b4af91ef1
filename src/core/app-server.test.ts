import { expect, test, vi } from 'vitest';
import { deferred, Rig } from '../../test/support/core-rig.ts';
import { limits } from '../protocol/limits.ts';

test('a burst is one batch, and then no timer is left', async () => {
  const rig = await Rig.start();
  const client = rig.client();
  rig.session('kept').ask('k');
  rig.session('gone').report({ type: 'ended' });
  await rig.clock.advance(100);
  expect(client.received.map(({ type }) => type)).toEqual(['snapshot', 'changes']);
  expect(client.mirror).toEqual(rig.client().mirror);
  expect([client.mirror.sessions.size, client.mirror.requests.size, rig.clock.timers.size]).toEqual([1, 1, 0]);
});

test('an outcome comes after the state that it brought about', async () => {
  const rig = await Rig.start();
  rig.session('s');
  const client = rig.client();
  await client.app.command({ type: 'stop', sessionId: 's' });
  expect(client.mirror.sessions.get('s').status).toBe('stopped');
});

test('a client that missed a batch does not miss its request', async () => {
  const rig = await Rig.start();
  const client = rig.client();
  client.deaf = true;
  const { id } = rig.session('s').ask('k');
  await rig.clock.advance(100);
  client.deaf = false;
  rig.session('another');
  await rig.clock.advance(100);
  expect([...client.mirror.requests.keys()]).toEqual([id]);
});

test('a long request shows its start and its end, is Tier C, and can be read whole', async () => {
  const rig = await Rig.start();
  const command = `echo ${'😀'.repeat(limits.detailPageChars)}; the end`;
  const { id } = rig.session('s').ask('k', { kind: 'command', command });
  const client = rig.client();
  const request = client.mirror.requests.get(id);
  expect(request.preview).toMatch(/^\$ echo 😀+\n.*cut.*\n😀+; the end$/u);
  expect(request.preview.length).toBeLessThanOrEqual(limits.previewChars);
  expect(request.tier).toBe('C');
  expect(await client.app.wholeDetail(request)).toBe(command);
});

test('a preview spells out what would not show, and a file name cannot forge a line', async () => {
  const rig = await Rig.start();
  const files = [{ path: 'a\nEdit b\u202e', change: 'delete', hunks: '' }];
  const { id } = rig.session('s').ask('k', { kind: 'edit', files });
  expect(rig.client().mirror.requests.get(id).preview).toBe('Delete a⟨U+000A⟩Edit b⟨U+202E⟩');
});

test.each([[undefined], [{}], [{ decision: 'ALLOW' }], [{ decision: true }], ['allow']])(
  'the malformed answer %j allows nothing',
  async (answer) => {
    const rig = await Rig.start();
    const { id, respond } = rig.session('s').ask('k');
    expect((await rig.client().app.command({ type: 'answer', requestId: id, answer })).status).toBe('failed');
    expect(respond).not.toHaveBeenCalled();
  },
);

test('commands under way are bounded, and are unknown if the connection is lost', async () => {
  const rig = await Rig.start();
  rig.session('s').controls.stop.mockReturnValue(deferred().promise);
  const { app } = rig.client();
  const stop = () => app.command({ type: 'stop', sessionId: 's' });
  const [first] = Array.from({ length: limits.commandsInFlight }, stop);
  expect(await stop()).toMatchObject({ status: 'failed', message: expect.stringContaining('Too many') });
  app.close();
  expect([(await first).status, (await stop()).status]).toEqual(['unknown', 'failed']);
});

test('each page is handed to the door before the next is read', async () => {
  const rig = await Rig.start();
  const send = vi.fn();
  rig.app.connect({ door: 'cli', who: 'owner' }, send).receive('{"type":"fetch","id":1,"query":{"type":"log"}}');
  expect(send.mock.calls).toEqual([['{"type":"page","id":1,"page":[]}']]);
});
