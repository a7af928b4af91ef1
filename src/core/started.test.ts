import { expect, test } from 'vitest';
import { deferred, Rig } from '../../test/support/core-rig.ts';
import { limits } from '../protocol/limits.ts';

const start = (rig, fields = {}) => rig.do({ type: 'start', agent: 'fake', cwd: '/', text: 'go', ...fields });

test.each([
  ['a crash', async () => {}],
  ['a clean stop', (rig) => rig.core.close()],
])('after %s a session is back, held to its mode, and no longer working', async (_, stop) => {
  const rig = await Rig.start();
  const { sessionId: running } = await start(rig, { mode: 'read_only' });
  rig.runs.get(running).ask('k');
  const { sessionId: finished } = await start(rig);
  rig.runs.get(finished).report({ type: 'activity', kind: 'agent', text: 'All done' });
  rig.runs.get(finished).state('done');
  rig.session('in a terminal');
  await stop(rig);
  await rig.restart();
  expect([...rig.core.board.sessions.keys()]).toEqual([running, finished]);
  expect(rig.view(running)).toMatchObject({ status: 'stopped', can: { send: true, stop: false } });
  expect(rig.view(finished)).toMatchObject({ status: 'done', lastMessage: 'All done', unseen: true });
  expect(rig.adopted.map(({ mode }) => mode)).toEqual(['read_only', 'normal']);
  expect(rig.core.board.requests.size).toBe(0);
  expect(rig.log()[0]).toMatchObject({ action: 'start', sessionId: running, detail: 'fake (read-only) in /: go' });
});

test('a change of mode is saved at once', async () => {
  const rig = await Rig.start();
  rig.runs.get((await start(rig)).sessionId).handle.setStartMode('plan');
  await rig.restart();
  expect(rig.adopted).toMatchObject([{ mode: 'plan' }]);
});

test('a session that a terminal takes over, or that is forgotten, does not come back', async () => {
  const rig = await Rig.start();
  rig.session((await start(rig)).sessionId, 'idle');
  const { sessionId } = await start(rig);
  expect((await rig.do({ type: 'forget', sessionId })).status).toBe('failed');
  await rig.do({ type: 'stop', sessionId });
  await rig.do({ type: 'forget', sessionId });
  await rig.restart();
  expect(rig.adopted).toEqual([]);
});

test('simultaneous starts cannot exceed the limit', async () => {
  const rig = await Rig.start();
  const outcomes = await Promise.all(Array.from({ length: limits.runningSessions + 3 }, () => start(rig)));
  expect(outcomes.filter(({ status }) => status === 'done')).toHaveLength(limits.runningSessions);
  rig.runs.get('fake:0').state('done');
  expect((await start(rig)).status).toBe('done');
});

test('a queued message takes the place that a failed start gives up', async () => {
  const rig = await Rig.start();
  for (let count = 1; count < limits.runningSessions; count++) await start(rig);
  const failing = deferred();
  rig.beforeStart = () => failing.promise;
  void start(rig);
  const host = rig.session('s', 'working', { origin: 'started' });
  await rig.do({ type: 'send', sessionId: 's', text: 'next' });
  host.state('done');
  await rig.clock.advance();
  expect(host.sent()).toEqual([]);
  failing.reject(new Error('signed out'));
  await rig.clock.advance();
  expect(host.sent()).toEqual(['next']);
});

test('the oldest finished session makes room, and a running one never does', async () => {
  const rig = await Rig.start();
  await start(rig);
  for (let count = 0; count < limits.keptSessions; count++) rig.runs.get((await start(rig)).sessionId).state('done');
  expect(rig.store.savedSessions()).toHaveLength(limits.keptSessions);
  expect([rig.view('fake:0')?.status, rig.view('fake:1')]).toEqual(['working', undefined]);
});

test('a start names an unknown agent or a missing folder', async () => {
  const rig = await Rig.start();
  expect((await start(rig, { agent: 'nobody' })).message).toContain('It can start: fake');
  expect((await start(rig, { cwd: '/no/such/folder' })).message).toContain('/no/such/folder');
});

test('turning a host off drops its terminals, and keeps what we started', async () => {
  const rig = await Rig.start();
  rig.session('in a terminal');
  const { sessionId } = await start(rig);
  await rig.core.settings.setEnabled('fake', false);
  expect([...rig.core.board.sessions.keys()]).toEqual([sessionId]);
});
