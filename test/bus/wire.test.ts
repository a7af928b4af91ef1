import { expect } from 'vitest';
import { BusClient } from '../support/bus-client.ts';
import { card, kinds, publisher, sessionIds, test } from '../support/daemon-test.ts';

const EMPTY_KEY = { session_id: null, state: null, color: null, focused: false };
const record = { id: 'hook:1', app: 'Hook', state: 'working', updated_at_ms: 1 };
const OPERATIONS = [
  { type: 'set_config', config: { brightness: 1 } },
  { type: 'set_adapter_enabled', adapter_id: 'x', enabled: false },
  { type: 'pair_adapter', adapter_id: 't3code', pairing_url: 'https://example.com/#token=hunter2' },
  { type: 'forget_adapter', adapter_id: 'x' },
  { type: 'ingest_lifecycle', adapter_id: 'hook', session: record },
  { type: 'activate_agent_key', index: 0 },
];

test('a fresh snapshot has every field, the default config, and no focused key', async ({ ui }) => {
  const { adapters, ...snapshot } = await ui.snapshot();
  expect(snapshot).toEqual({
    sessions: [],
    focused_session_id: null,
    agent_key_session_ids: Array(6).fill(null),
    agent_key_led_frame: { keys: Array(6).fill(EMPTY_KEY), brightness: 80, paused: false },
    device_connected: false,
    device_name: 'mock',
    config: {
      key_source: 'focused_app',
      pinned_session_ids: [],
      app_priority: [],
      custom_key_ids: Array(6).fill(''),
      approvals_interrupt: true,
      pause_leds: false,
      appearance: 'system',
      lighting_preset: 'codex',
      state_colors: {
        idle: '#E9E9E6',
        thinking: '#3D7EFF',
        working: '#3D7EFF',
        awaiting_approval: '#FFB000',
        done: '#30C463',
        error: '#FF453A',
      },
      adapters: expect.objectContaining({ claude: { enabled: false }, codex: { enabled: true } }),
      hardware_control_enabled: false,
      brightness: 80,
      sleep_minutes: 3,
    },
  });
  expect(await ui.ask({ type: 'get_config' })).toEqual({ type: 'config', config: snapshot.config });
});

test('a status replaces the whole record, with defaults and without unknown fields', async ({ box, ui }) => {
  const full = { title: 'first', focus_uri: 'app://1', updated_at_ms: 9, extra: true };
  await publisher(
    box,
    'echo',
    {},
    ['x:1', 'idle', full],
    ['x:2', 'done', { updated_at_ms: 7 }],
    ['x:1', 'error', { updated_at_ms: 3 }],
  );
  expect(await sessionIds(ui)).toEqual(['x:2', 'x:1']);
  const upserts = ui.events.flatMap(({ session }) => (session ? JSON.stringify(session) : []));
  expect([upserts[0], upserts[2]]).toEqual([
    '{"id":"x:1","app":"Test","title":"first","state":"idle","updated_at_ms":9,"focus_uri":"app://1"}',
    '{"id":"x:1","app":"Test","title":"","state":"error","updated_at_ms":3,"focus_uri":null}',
  ]);
});

test('cards are sorted, and list all ten capabilities in order', async ({ box, ui }) => {
  const hello = { adapter: 'aaa', adapter_version: '1.2.0', capabilities: { interrupt: true, unheard_of: true } };
  await publisher(box, 'zzz', {});
  await (await BusClient.connect(box.socket, hello)).handled();
  const { adapters } = await ui.snapshot();
  expect(ui.events.at(-1)).toEqual({ kind: 'adapters_changed', adapters });
  expect(adapters[0]).toMatchObject({ id: 'aaa', display_name: 'aaa', kind: 'community', version: '1.2.0' });
  expect(adapters.at(-1)).toMatchObject({ id: 'zzz', state: 'connected', diagnostic: expect.any(String) });
  expect(adapters.at(-1)).not.toHaveProperty('version');
  const names = `lifecycle_observation approval_acceptance approval_rejection interrupt new_session focus_open
    reasoning_effort tty_control mcp_native uri_focus`.split(/\s+/);
  expect(Object.entries(adapters[0].capabilities)).toEqual(names.map((name) => [name, name === 'interrupt']));
});

test('events begin at hello and come in the documented order, ahead of the reply', async ({ box }) => {
  await box.startDaemon();
  const ui = await BusClient.connect(box.socket, { adapter: 'ui', role: 'ui' });
  const adapter = await publisher(box, 'x', {});
  // The cards of built-in hosts change when they please.
  const withoutCards = (found) => found.filter((kind) => kind !== 'adapters_changed');
  const after = async (client, message) => {
    await ui.news();
    client.send(message);
    if (client !== ui) await client.handled();
    return kinds(await ui.news());
  };
  const status = (id, state) => after(adapter, { type: 'status', session: { ...record, id, state } });
  const focusAndKeys = ['focus_changed', 'agent_keys_changed'];

  expect(withoutCards(await status('x:1', 'working'))).toEqual(['session_upserted', ...focusAndKeys]);
  expect(ui.events.findLast(({ led_frame }) => led_frame)).toEqual({
    kind: 'agent_keys_changed',
    session_ids: ['x:1', ...Array(5).fill(null)],
    led_frame: {
      keys: [{ session_id: 'x:1', state: 'working', color: '#3D7EFF', focused: true }, ...Array(5).fill(EMPTY_KEY)],
      brightness: 80,
      paused: false,
    },
  });
  expect(await status('x:1', 'working')).toEqual(['session_upserted']);
  expect(await after(ui, { type: 'ingest_lifecycle', adapter_id: 'hook', session: record })).toEqual([
    'session_upserted',
    'agent_keys_changed',
    'adapters_changed',
    'adapter_operation',
  ]);
  expect(await after(ui, { type: 'activate_agent_key', index: 1 })).toEqual([...focusAndKeys, 'adapter_operation']);
  expect(await after(ui, { type: 'set_config', config: { pinned_focus: 'x:1' } })).toEqual([
    'config_changed',
    ...focusAndKeys,
    'config',
  ]);
  expect(await after(adapter, { type: 'bye', session_id: 'x:1' })).toEqual(['session_removed', ...focusAndKeys]);
  const disabling = await after(ui, { type: 'set_adapter_enabled', adapter_id: 'hook', enabled: false });
  expect(disabling.filter((kind) => !focusAndKeys.includes(kind))).toEqual([
    'session_removed',
    'config_changed',
    'adapters_changed',
    'adapter_operation',
  ]);
  expect(ui.events).toContainEqual({ kind: 'focus_changed', session_id: null });
});

test('a burst loses no upsert', async ({ box, ui }) => {
  const titles = Array.from({ length: 2000 }, (_, count) => String(count));
  await publisher(box, 'x', {}, ...titles.map((title) => ['x:1', 'working', { title }]));
  await ui.handled();
  expect(ui.events.flatMap(({ session }) => session?.title ?? [])).toEqual(titles);
});

test('a UI that leaves changes nothing', async ({ box, ui }) => {
  await publisher(box, 'x', {}, ['x:1', 'awaiting_approval'], ['x:2', 'idle']);
  const other = await BusClient.ui(box.socket);
  const index = (await other.snapshot()).agent_key_session_ids.indexOf('x:2');
  await other.ask({ type: 'activate_agent_key', index });
  await ui.news();
  other.socket.end();
  await other.closed;
  expect(await ui.news()).toEqual([]);
  expect((await ui.snapshot()).focused_session_id).toBe('x:2');
});

test.for([
  ['before hello', undefined, []],
  ['to an adapter', { adapter: 'x' }, []],
  ['to a UI of another version', { adapter: 'x', role: 'ui', protocol_version: 7 }, ['config']],
])('management is refused %s', async ([, hello, reads], { box, ui }) => {
  const client = await BusClient.connect(box.socket, hello);
  if (hello) client.send({ type: 'hello', adapter: 'second', protocol_version: 0, role: 'ui' });
  for (const message of [...OPERATIONS, { type: 'get_config' }]) client.send(message);
  const message = expect.stringContaining('hello');
  expect((await client.news()).filter(({ type }) => type !== 'event')).toMatchObject([
    { type: 'config_error', message },
    ...['x', 't3code', 'x', 'hook', 'device'].map((id) => ({
      type: 'adapter_operation',
      adapter_id: id,
      ok: false,
      message,
    })),
    ...reads.map((type) => ({ type })),
  ]);
  expect(await ui.snapshot()).toMatchObject({ sessions: [], config: { brightness: 80 } });
});

test('only an adapter publishes, and only a UI hears', async ({ box, ui }) => {
  const stranger = await BusClient.connect(box.socket);
  const adapter = await publisher(box, 'x', {}, ['x:1', 'idle']);
  for (const client of [stranger, ui]) {
    client.status('x:2', 'idle');
    client.send({ type: 'bye', session_id: 'x:1' });
  }
  for (const client of [stranger, adapter]) {
    client.send({ type: 'subscribe' });
    expect(await client.news()).toEqual([]);
  }
  expect(await sessionIds(ui)).toEqual(['x:1']);
});

test('an adapter of another version is accepted with a warning', async ({ box, ui }) => {
  const adapter = await BusClient.connect(box.socket, { adapter: 'future', protocol_version: 3 });
  adapter.status('future:1', 'idle');
  expect(await adapter.news()).toEqual([]);
  expect([await sessionIds(ui), (await card(ui, 'future')).state]).toEqual([['future:1'], 'connected']);
  expect(box.read('../.microbridge/flybridge.log')).toContain('future speaks protocol version 3');
});

test('replies keep their order, and are still written after a half-close', async ({ box, ui }) => {
  for (const message of [...OPERATIONS, { type: 'get_config' }]) ui.send(message);
  ui.socket.end('{"type":"subscribe"}');
  await ui.closed;
  const replies = ui.received.filter(({ type }) => type !== 'event').slice(1);
  expect(replies.map(({ type, ok }) => ok ?? type)).toEqual([
    'config',
    true,
    false,
    true,
    true,
    true,
    'config',
    'snapshot',
  ]);
  expect(JSON.stringify(await box.json('log')) + box.read(box.configPath) + box.daemon.stderr).not.toContain('hunter2');
});

test('an app connection gets its outcome after a half-close', async ({ box, ui: _ }) => {
  const adapter = await publisher(box, 'x', { interrupt: true }, ['x:1', 'working']);
  const app = await BusClient.app(box.socket);
  app.send({ type: 'command', id: 1, command: { type: 'stop', sessionId: 'x:1' } });
  app.socket.end();
  await adapter.next();
  await adapter.handled();
  adapter.status('x:1', 'idle');
  await app.closed;
  expect(app.received).toMatchObject([{ type: 'outcome', id: 1, outcome: { status: 'done' } }]);
});
