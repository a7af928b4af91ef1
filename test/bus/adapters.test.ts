import { expect } from 'vitest';
import { BusClient } from '../support/bus-client.ts';
import { ANSWERS, card, kinds, publisher, sessionIds, test } from '../support/daemon-test.ts';

const enable = (ui, id, enabled) => ui.ask({ type: 'set_adapter_enabled', adapter_id: id, enabled });
const ingest = (ui, id, ttl, adapterId = 'hook') =>
  ui.ask({
    type: 'ingest_lifecycle',
    adapter_id: adapterId,
    session: { id, app: 'Hook', state: 'working', updated_at_ms: 1 },
    ttl_ms: ttl,
  });

async function command(box, sent) {
  const app = await BusClient.app(box.socket);
  return (await app.ask({ type: 'command', id: 1, command: sent })).outcome.status;
}

const answer = (box, requestId, decision) => command(box, { type: 'answer', requestId, answer: { decision } });

async function requestId(box) {
  return (await (await BusClient.app(box.socket)).snapshot()).requests[0].id;
}

test('a session belongs to the adapter id that published it', async ({ box, ui }) => {
  await publisher(box, 'owner', {}, ['owner:1', 'working']);
  const other = await publisher(box, 'other', {}, ['owner:1', 'done']);
  other.send({ type: 'bye', session_id: 'owner:1' });
  other.socket.end();
  await other.closed;
  expect((await ui.snapshot()).sessions).toMatchObject([{ id: 'owner:1', state: 'working' }]);
});

test('a disconnect removes, with events, the sessions last published on that connection', async ({ box, ui }) => {
  const first = await publisher(box, 'x', {}, ['x:left', 'idle'], ['x:moved', 'idle']);
  const second = await publisher(box, 'x', {}, ['x:moved', 'working']);
  first.socket.destroy();
  expect(await ui.event('session_removed')).toEqual({ kind: 'session_removed', session_id: 'x:left' });
  expect([await sessionIds(ui), (await card(ui, 'x')).state]).toEqual([['x:moved'], 'connected']);
  second.socket.end();
  await second.closed;
  expect(kinds(await ui.news())).toEqual([
    'adapters_changed',
    'session_removed',
    'focus_changed',
    'agent_keys_changed',
  ]);
  expect((await card(ui, 'x')).state).toBe('needs_setup');
});

test('a disabled adapter loses its sessions and cannot publish until it is enabled', async ({ box, ui }) => {
  const adapter = await publisher(box, 'x', {}, ['x:1', 'working']);
  expect(await enable(ui, 'x', false)).toMatchObject({ type: 'adapter_operation', adapter_id: 'x', ok: true });
  adapter.status('x:2', 'working');
  await adapter.handled();
  expect([await sessionIds(ui), (await card(ui, 'x')).state]).toEqual([[], 'disabled']);
  await enable(ui, 'x', true);
  adapter.send({ type: 'hello', adapter: 'x', protocol_version: 0 });
  adapter.status('x:3', 'working');
  await adapter.handled();
  expect([await sessionIds(ui), (await card(ui, 'x')).state]).toEqual([['x:3'], 'connected']);
});

test('consent and its cards outlast a restart', async ({ box, ui }) => {
  await enable(ui, 'yes', true);
  await ui.ask({ type: 'forget_adapter', adapter_id: 'no' });
  await box.stopDaemon('SIGKILL');
  await box.startDaemon();
  const later = await BusClient.ui(box.socket);
  expect([(await card(later, 'yes')).state, (await card(later, 'no')).state]).toEqual(['needs_setup', 'disabled']);
  await publisher(box, 'yes', {}, ['yes:1', 'idle']);
  const refused = await publisher(box, 'no', {}, ['no:1', 'idle']);
  expect(refused.received[0]).toMatchObject({ type: 'adapter_operation', adapter_id: 'no', ok: false });
  expect(await sessionIds(later)).toEqual(['yes:1']);
});

test('a lease needs consent and an id of its own', async ({ box, ui }) => {
  await publisher(box, 'other', {}, ['hook:taken', 'idle']);
  await enable(ui, 'off', false);
  const replies = [];
  for (const id of ['hook:', 'hooks:1', 'hook:taken']) replies.push(await ingest(ui, id));
  replies.push(await ingest(ui, 'off:1', undefined, 'off'));
  expect(replies.map(({ ok }) => ok)).toEqual([false, false, false, false]);
});

test('a lease outlives its sender and expires, unless it is renewed or a status takes over', async ({ box, ui }) => {
  const hook = await BusClient.ui(box.socket);
  await ingest(hook, 'hook:renewed', 0);
  await ingest(hook, 'hook:renewed', Number.MAX_SAFE_INTEGER);
  await ingest(hook, 'hook:usual');
  expect((await card(ui, 'hook')).state).toBe('limited');
  await ingest(hook, 'hook:live', 0);
  await publisher(box, 'hook', {}, ['hook:live', 'working']);
  await ingest(hook, 'hook:short', 0);
  hook.socket.destroy();
  await ui.next(({ event }) => event?.kind === 'session_removed' && event.session_id === 'hook:short');
  expect((await sessionIds(ui)).sort()).toEqual(['hook:live', 'hook:renewed', 'hook:usual']);
});

const ACTIONS = [
  ['approve', 'approval_acceptance', { type: 'answer', answer: { decision: 'allow' } }],
  ['reject', 'approval_rejection', { type: 'answer', answer: { decision: 'deny' } }],
  ['interrupt', 'interrupt', { type: 'stop' }],
  ['new_session', 'new_session', { type: 'new_session' }],
  ['open_focused_thread', 'focus_open', { type: 'open' }],
  ['reasoning_effort_up', 'reasoning_effort', { type: 'effort', to: 'up' }],
  ['reasoning_effort_down', 'reasoning_effort', { type: 'effort', to: 'down' }],
];

test('each action needs its capability, on the connection that published the session', async ({ box, ui: _ }) => {
  for (const [action, capability, sent] of ACTIONS) {
    const run = async () => command(box, { ...sent, sessionId: 'x:1', requestId: await requestId(box) });
    const waiting = ['x:1', 'awaiting_approval', { updated_at_ms: 1 }];
    const others = Object.fromEntries(ACTIONS.map(([, name]) => [name, name !== capability]));
    const unable = await publisher(box, 'x', others, waiting);
    expect(await run()).toBe('failed');
    const able = await publisher(box, 'x', { [capability]: true }, waiting);
    const outcome = run();
    expect(await able.next()).toEqual({ type: 'action', session_id: 'x:1', action });
    able.status('x:1', 'idle');
    expect([await outcome, await unable.news()]).toEqual(['done', []]);
  }
});

test('a key press fails on an empty key, and its focus stands if opening fails', async ({ box, ui }) => {
  await publisher(box, 'x', {}, ['x:1', 'idle']);
  const opener = await publisher(box, 'y', { focus_open: true }, ['y:1', 'idle']);
  const press = async (index, open) => {
    const { adapter_id: id, ok } = await ui.ask({ type: 'activate_agent_key', index, open });
    return [id, ok, (await ui.snapshot()).focused_session_id];
  };
  expect(await press(2)).toEqual(['device', false, 'x:1']);
  expect(await press(6)).toEqual(['device', false, 'x:1']);
  expect(await press(1)).toEqual(['device', true, 'y:1']);
  expect(await press(0, true)).toEqual(['device', false, 'x:1']);
  expect(await press(1, true)).toEqual(['device', true, 'y:1']);
  expect(await opener.news()).toEqual([{ type: 'action', session_id: 'y:1', action: 'open_focused_thread' }]);
});

test('an approval cannot reach a later prompt, even one with the same timestamp', async ({ box, ui: _ }) => {
  const adapter = await publisher(box, 'x', ANSWERS);
  const report = async (state, title = '') => {
    adapter.status('x:1', state, { title, updated_at_ms: 1 });
    await adapter.handled();
  };
  await report('awaiting_approval');
  const first = await requestId(box);
  await report('awaiting_approval');
  expect(await requestId(box)).toBe(first);
  await report('working');
  await report('awaiting_approval');
  expect(await answer(box, first, 'allow')).toBe('failed');
  const second = await requestId(box);
  await report('awaiting_approval', 'something else');
  expect(await answer(box, second, 'allow')).toBe('failed');
  expect(adapter.received.filter(({ type }) => type === 'action')).toEqual([]);
});

test.for([
  ['says nothing', () => {}],
  ['still waits', (adapter) => adapter.status('x:1', 'awaiting_approval', { updated_at_ms: 1 })],
  ['disconnects', (adapter) => adapter.socket.destroy()],
])('an approval is unknown when the adapter %s', async ([, react], { box, ui: _ }) => {
  const adapter = await publisher(box, 'x', ANSWERS, ['x:1', 'awaiting_approval']);
  const id = await requestId(box);
  const outcome = answer(box, id, 'allow');
  await adapter.next();
  react(adapter);
  expect([await outcome, await answer(box, id, 'allow')]).toEqual(['unknown', 'failed']);
});

test('a bye confirms a stop', async ({ box, ui: _ }) => {
  const adapter = await publisher(box, 'x', { interrupt: true }, ['x:1', 'working']);
  const outcome = command(box, { type: 'stop', sessionId: 'x:1' });
  await adapter.next();
  adapter.send({ type: 'bye', session_id: 'x:1' });
  expect(await outcome).toBe('done');
});
