import { expect, test, vi } from 'vitest';
import { deferred, Rig } from '../../test/support/core-rig.ts';
import { limits } from '../protocol/limits.ts';
import { NoEvidence } from './agent.ts';

const send = (rig, text, fields = {}) => rig.do({ type: 'send', sessionId: 's', text, ...fields });
const images = [{ mediaType: 'image/png', base64: 'AAAA' }];
const deliveries = (rig) =>
  rig.log().flatMap(({ action, detail, outcome }) => (action === 'deliver' ? `${detail}: ${outcome}` : []));

async function endTurn(rig, host) {
  host.state('done');
  await rig.clock.advance();
}

test('a message begins a turn, steers one or waits for its end', async () => {
  const rig = await Rig.start();
  const host = rig.session('s', 'idle');
  expect((await send(rig, 'one')).delivered).toBe('new_turn');
  expect((await send(rig, 'two')).delivered).toBe('queued');
  expect((await send(rig, 'three', { mode: 'steer' })).status).toBe('failed');
  host.controls.steer = vi.fn(async () => {});
  expect((await send(rig, 'four')).delivered).toBe('steered');
  expect((await send(rig, 'five', { mode: 'queue' })).delivered).toBe('queued');
  expect(rig.view('s').queued.map(({ text }) => text)).toEqual(['two', 'five']);
  await endTurn(rig, host);
  expect(host.sent()).toEqual(['one', 'two']);
  await endTurn(rig, host);
  await endTurn(rig, host);
  expect(host.sent()).toEqual(['one', 'two', 'five']);
});

test('two messages at once do not resume one session twice', async () => {
  const rig = await Rig.start();
  const host = rig.session('s', 'done', { origin: 'started' });
  host.controls.send.mockReturnValueOnce(deferred().promise);
  void send(rig, 'one');
  expect((await send(rig, 'two')).delivered).toBe('queued');
  await rig.clock.advance();
  expect(host.sent()).toEqual(['one']);
});

test('the queue holds back while a plan waits for approval', async () => {
  const rig = await Rig.start();
  const host = rig.session('s');
  await send(rig, 'next');
  const { id } = host.ask('plan', { kind: 'plan', plan: '# Plan' });
  await endTurn(rig, host);
  expect(host.sent()).toEqual([]);
  await rig.answer(id, 'deny');
  await rig.clock.advance();
  expect(host.sent()).toEqual(['next']);
});

test.each([
  ['a crash', async () => {}],
  [
    'a clean stop',
    async (rig, host) => {
      await rig.core.close();
      host.report({ type: 'ended' });
    },
  ],
])('a queued message and its images survive %s', async (_, stop) => {
  const rig = await Rig.start();
  const before = rig.session('s');
  before.controls.takesImages = true;
  await send(rig, 'later', { images });
  await stop(rig, before);
  await rig.restart();
  const after = rig.session('s', 'idle');
  after.controls.takesImages = true;
  await rig.clock.advance();
  expect(after.controls.send.mock.calls).toEqual([[{ text: 'later', images }]]);
});

test('images are never silently left out', async () => {
  const rig = await Rig.start();
  const host = rig.session('s');
  expect((await send(rig, 'look', { images })).status).toBe('failed');
  host.controls.takesImages = true;
  await send(rig, 'look', { images });
  host.controls.takesImages = false;
  await endTurn(rig, host);
  expect([host.sent(), deliveries(rig)]).toEqual([[], ['look: failed']]);
});

test.each([
  ['a crash', () => deferred().promise],
  ['silence', () => Promise.reject(new NoEvidence('silence'))],
])('a delivery that ends in %s is unknown and never repeated', async (_, outcome) => {
  const rig = await Rig.start();
  const before = rig.session('s');
  before.controls.send.mockImplementation(outcome);
  await send(rig, 'once');
  await endTurn(rig, before);
  await rig.restart();
  const after = rig.session('s', 'idle');
  await rig.clock.advance();
  expect([before.sent(), after.sent(), deliveries(rig)]).toEqual([['once'], [], ['once: unknown']]);
});

test.each([
  ['stop', (rig) => rig.do({ type: 'stop', sessionId: 's' })],
  ['unqueue', (rig) => rig.do({ type: 'unqueue', sessionId: 's', messageId: rig.view('s').queued[0].id })],
  ['the end of the session', (_, host) => host.report({ type: 'ended' })],
  ['a day without the session', (rig) => rig.clock.advance(limits.queuedMessageMs + 1)],
])('%s drops a queued message for good, and the log keeps its text', async (_, drop) => {
  const rig = await Rig.start();
  const before = rig.session('s');
  await send(rig, 'dropped');
  await drop(rig, before);
  await rig.clock.advance();
  await rig.restart();
  const after = rig.session('s', 'idle');
  await rig.clock.advance();
  expect([before.sent(), after.sent(), deliveries(rig)]).toEqual([[], [], ['dropped: failed']]);
});

test('a stop catches the turn that a message on its way is about to begin', async () => {
  const rig = await Rig.start();
  const host = rig.session('s', 'idle');
  const arrival = deferred();
  host.controls.send.mockReturnValueOnce(arrival.promise.then(() => host.state('working')));
  void send(rig, 'oops');
  const stopped = rig.do({ type: 'stop', sessionId: 's' });
  await rig.clock.advance();
  arrival.resolve();
  await stopped;
  await rig.clock.advance();
  expect(rig.view('s').status).toBe('stopped');
});

test('the queue is bounded', async () => {
  const rig = await Rig.start();
  rig.session('s');
  for (let count = 0; count < limits.queuedMessages; count++) await send(rig, 'more');
  expect((await send(rig, 'too many')).status).toBe('failed');
  expect(rig.store.queuedMessages()).toHaveLength(limits.queuedMessages);
});
