import { expect, test } from 'vitest';
import { Rig } from '../../test/support/core-rig.ts';
import { limits } from '../protocol/limits.ts';
import { busSession } from '../protocol/views.ts';
import { NoEvidence } from './agent.ts';

const stop = { type: 'stop', sessionId: 's' };

test('a stop always has an outcome, and the state follows only the agent', async () => {
  const rig = await Rig.start();
  const { controls } = rig.session('s', 'thinking');
  controls.stop.mockRejectedValueOnce(new NoEvidence('silence')).mockRejectedValueOnce(new Error('refused'));
  expect([(await rig.do(stop)).status, (await rig.do(stop)).status]).toEqual(['unknown', 'failed']);
  expect(rig.view('s').status).toBe('thinking');
  expect((await rig.do(stop)).message).toBe('Stopped.');
  expect([rig.view('s').status, busSession(rig.view('s')).state]).toEqual(['stopped', 'idle']);
  expect((await rig.do(stop)).message).toBe('It was not running.');
});

test('a control that a session lacks is neither offered nor faked', async () => {
  const rig = await Rig.start();
  rig.session('s').handle.setControls({});
  expect(Object.values(rig.view('s').can)).not.toContain(true);
  for (const type of ['stop', 'send', 'effort', 'open', 'new_session', 'forget']) {
    expect((await rig.do({ type, sessionId: 's', text: 'hi', to: 'up' })).status).toBe('failed');
  }
});

test('effort steps through the levels, and shows only what the agent confirmed', async () => {
  const rig = await Rig.start();
  const host = rig.session('s');
  const effort = (to) => rig.do({ type: 'effort', sessionId: 's', to });
  host.state(undefined, { effort: 'low', efforts: ['low', 'high'] });
  host.controls.setEffort.mockRejectedValueOnce(new Error('refused'));
  await effort('up');
  expect(rig.view('s').effort).toBe('low');
  expect((await effort('up')).message).toBe('Effort is now high.');
  expect((await effort('up')).message).toBe('Effort is already high.');
  expect((await effort('extreme')).message).toContain('low, high');
});

test('an error does not outlast the next turn', async () => {
  const rig = await Rig.start();
  const host = rig.session('s', 'error');
  host.report({ type: 'activity', kind: 'error', text: 'overloaded' });
  host.state('working');
  host.report({ type: 'activity', kind: 'agent', text: 'fine' });
  host.state('done');
  expect(rig.view('s')).toMatchObject({ status: 'done', lastMessage: 'fine' });
});

test('a finished turn leaves the inbox once seen, over a restart too, and a newer one stays', async () => {
  const rig = await Rig.start();
  rig.session('s', 'done', { at: 500.25 });
  const seen = { type: 'seen', sessionId: 's', statusSince: rig.view('s').statusSince };
  expect(rig.view('s').unseen).toBe(true);
  expect((await rig.client().app.command(seen)).status).toBe('done');
  await rig.restart();
  const host = rig.session('s', 'done', { at: 500.25 });
  expect(rig.view('s').unseen).toBe(false);
  host.report({ type: 'state', status: 'done', at: 900 });
  await rig.do(seen);
  expect(rig.view('s').unseen).toBe(true);
});

test('activity is bounded in entries and in size', async () => {
  const rig = await Rig.start();
  const host = rig.session('s');
  const { activity } = rig.core.board.sessions.get('s');
  for (let count = 0; count < 300; count++) host.report({ type: 'activity', kind: 'tool', text: 'ls' });
  expect([activity.length, activity.at(-1).number]).toEqual([limits.activityEntries, 300]);
  for (let count = 0; count < 20; count++) host.report({ type: 'activity', kind: 'agent', text: 'x'.repeat(1e5) });
  expect(activity).toHaveLength(limits.activityChars / limits.activityEntryChars);
  expect(rig.view('s').lastMessage).toHaveLength(limits.lastMessageChars);
});
