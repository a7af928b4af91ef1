import { mkdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { png } from '../../test/link/images.ts';
import { LinkRig } from '../../test/link/link-rig.ts';
import { mint } from '../../test/link/v1.ts';
import { deferred } from '../../test/support/core-rig.ts';
import { gate } from '../../test/support/model.ts';
import { limits } from '../protocol/limits.ts';

function lower(name, value) {
  const usual = limits[name];
  limits[name] = value;
  onTestFinished(() => void Object.assign(limits, { [name]: usual }));
}

const startOf = ({ projectId }, fields) => ({
  provider: 'claude',
  projectId,
  sessionId: mint('ses'),
  instruction: 'Go',
  ...fields,
});

test('a full store refuses new commands, forgets no live one, and has room again when they expire', async () => {
  lower('linkCommands', 3);
  const rig = await LinkRig.connected();
  const { gateway } = rig;
  const envelopes = Array.from({ length: 3 }, () => gateway.envelope('project.list'));
  for (const envelope of envelopes) await gateway.send(envelope);
  await rig.reopen();
  expect(await gateway.command('project.list')).toMatchObject({ status: 'rejected', errorCode: 'provider_error' });
  for (const envelope of envelopes) expect(await gateway.send(envelope)).toMatchObject({ status: 'duplicate' });

  const began = Date.now();
  vi.setSystemTime(began + 17 * 60_000);
  expect(await gateway.command('project.list')).toMatchObject({ status: 'completed' });
  vi.setSystemTime(began);
  await rig.reopen();
  expect(await gateway.send(envelopes[0])).toMatchObject({ status: 'rejected', errorCode: 'replayed' });
});

test('a command that cannot be recorded is not run', async () => {
  const rig = await LinkRig.connected();
  rig.store.database.rows('PRAGMA query_only = ON');
  expect(await rig.gateway.command('agent.start_session', startOf(rig))).toMatchObject({ status: 'rejected' });
  expect(rig.runs.size).toBe(0);
});

test('a burst of quick commands is not taken for too many at once', async () => {
  const { gateway } = await LinkRig.connected();
  const acks = await Promise.all(Array.from({ length: 300 }, () => gateway.command('project.list')));
  expect(acks.filter(({ status }) => status !== 'completed')).toEqual([]);
});

test('too many at once refuses a new command, and never the repeat of one that runs', async () => {
  lower('linkCommandsInFlight', 1);
  const rig = await LinkRig.connected();
  const { gateway } = rig;
  const launch = deferred();
  rig.beforeStart = () => launch.promise;
  const envelope = gateway.envelope('agent.start_session', startOf(rig));
  gateway.post(envelope);
  const { acks } = gateway.post(envelope);
  const refused = gateway.envelope('project.list');
  expect(await gateway.send(refused)).toMatchObject({ status: 'rejected', errorCode: 'provider_error' });
  launch.resolve();
  await gateway.until(() => acks.length === 2);
  expect(acks.map(({ status }) => status)).toEqual(['completed', 'duplicate']);
  expect(await gateway.send(refused)).toMatchObject({ status: 'completed' });
});

test('the repeat of a read gets the first result', async () => {
  const rig = await LinkRig.connected();
  const envelope = rig.gateway.envelope('project.list');
  const { result } = await rig.gateway.send(envelope);
  rig.core.projects.remove(rig.projectId);
  await rig.reopen();
  expect(await rig.gateway.send(envelope)).toMatchObject({ status: 'duplicate', result });
});

test('a steer that cannot be made is queued, and what a session cannot do is unsupported', async () => {
  const rig = await LinkRig.connected();
  const { sessionId, handle } = await rig.shared('session');
  const steer = () => rig.gateway.command('agent.send_instruction', { sessionId, instruction: 'Go', mode: 'steer' });
  expect((await steer()).result).toEqual({ sessionId, mode: 'steer', delivered: 'queued' });
  handle.setControls({});
  const unsupported = { status: 'failed', errorCode: 'capability_unsupported' };
  expect([await steer(), await rig.gateway.command('agent.stop_session', { sessionId })]).toMatchObject([
    unsupported,
    unsupported,
  ]);
});

test.each([
  ['image/jpeg', '\xff\xd8\xff\xe0'],
  ['image/webp', 'RIFF\n\0\0\0WEBP'],
])('%s is known by its first bytes, and reaches the agent as it is', async (mediaType, start) => {
  const rig = await LinkRig.connected();
  const { sessionId, state, controls, handle } = await rig.shared('session');
  handle.setControls({ ...controls, takesImages: true });
  state('done');
  const bytes = Buffer.from(`${start} and the rest`, 'latin1');
  const attachments = [rig.gateway.attach(bytes, mediaType)];
  await rig.gateway.result('agent.send_instruction', { sessionId, instruction: 'Look', attachments });
  expect(controls.send.mock.calls).toEqual([
    [{ text: 'Look', images: [{ mediaType, base64: bytes.toString('base64') }] }],
  ]);
});

test('a download is given 15 seconds in all', async () => {
  const rig = await LinkRig.connected();
  const deadline = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
  const stall = (_, response) => response.write('\x89', () => deadline.abort());
  const attachments = [rig.gateway.attach(png(8), 'image/png', {}, stall)];
  const ack = await rig.gateway.command('agent.start_session', startOf(rig, { attachments }));
  expect([ack.message, timeout.mock.calls]).toEqual([expect.stringContaining('15 seconds'), [[15_000]]]);
});

test("a command that is downloading when its pairing ends reaches no agent, nor the next pairing's gateway", async () => {
  const rig = await LinkRig.connected();
  const { gateway } = rig;
  const bytes = png(8);
  const download = gate();
  const served = deferred();
  const serve = ({ socket }, response) => {
    socket.on('close', served.resolve);
    download().then(() => response.end(bytes));
  };
  const attachments = [gateway.attach(bytes, 'image/png', {}, serve)];
  gateway.post(gateway.envelope('agent.start_session', startOf(rig, { attachments })));
  await download.reached;
  rig.pair();
  await rig.reopen();
  download.open();
  await served.promise;
  await rig.settle();
  await rig.reopen();
  expect([rig.runs.size, gateway.seen('attachment.consumed')]).toEqual([0, []]);
});

test('a start whose project is removed meanwhile is not acked as a session', async () => {
  const rig = await LinkRig.connected();
  rig.beforeStart = async () => rig.core.projects.remove(rig.projectId);
  expect(await rig.gateway.command('agent.start_session', startOf(rig))).toMatchObject({
    status: 'failed',
    errorCode: 'unknown_project',
  });
});

test('a hello holds at most 100 sessions, live ones first, and every list fits its frame', async () => {
  const rig = await LinkRig.create();
  const name = '語'.repeat(80);
  const open = (id, status) => rig.session(id, status).state(undefined, { cwd: rig.project, title: name + name });
  open('live', 'working');
  vi.setSystemTime(Date.now() + 1000);
  for (let index = 0; index < 400; index++) open(`done ${index}`, 'done');
  const { sessions } = await rig.reopen();
  expect([sessions.length, sessions[0].status]).toEqual([100, 'working']);
  expect((await rig.gateway.result('agent.get_status')).sessions.length).toBeGreaterThan(100);

  await rig.close();
  const roots = Array.from({ length: limits.projects }, (_, index) => `${rig.folder}/${index}`);
  rig.store.kept('projects').set(roots.map((root) => ({ id: mint('proj'), root, name })));
  mkdirSync(roots[0]);
  await rig.restart();
  rig.session('one').state(undefined, { cwd: roots[0] });
  expect((await rig.reopen()).projects.length).toBeGreaterThan(500);
  expect((await rig.gateway.result('device.probe')).projects.length).toBeGreaterThan(500);
});

test("an agent's message leaves without its code", async () => {
  const rig = await LinkRig.connected();
  const { report } = await rig.shared('session');
  const text = ['See:', '````md', '```', 'one', '```', 'two', '````', '- ```', '  three', '  ```', 'Done.'].join('\n');
  report({ type: 'activity', kind: 'agent', text });
  const { summary } = await rig.gateway.event('session.event', { kind: 'agent_message' });
  expect(summary).toBe('See:\n[code]\n[code]\nDone.');
});

test('a change in an agent is reported', async () => {
  const rig = await LinkRig.connected();
  rig.core.cards.set('claude', { version: '9.9.9' });
  expect(await rig.gateway.event('agent.connection')).toMatchObject({ provider: 'claude', providerVersion: '9.9.9' });
});
