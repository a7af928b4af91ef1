import { renameSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { BusClient } from '../support/bus-client.ts';
import { publisher, test } from '../support/daemon-test.ts';

const set = (ui, config) => ui.ask({ type: 'set_config', config });
const configOf = async (ui) => (await ui.ask({ type: 'get_config' })).config;

async function restart(box) {
  await box.stopDaemon('SIGKILL');
  await box.startDaemon();
  return BusClient.ui(box.socket);
}

test('omitted keys keep their values, except the pin', async ({ box, ui }) => {
  const first = await set(ui, { brightness: 200, pinned_focus: 'x:1', adapters: { x: { enabled: false } } });
  expect(first.config).toMatchObject({ brightness: 100, pinned_focus: 'x:1' });
  const { config } = await set(ui, { pause_leds: true });
  expect(config).toEqual({ ...first.config, pause_leds: true, pinned_focus: undefined });
  expect((await set(ui, { pinned_focus: null })).config).toEqual(config);
  expect(await configOf(await restart(box))).toEqual(config);
});

test('sending back a whole config writes only what changed', async ({ box, ui }) => {
  const config = await configOf(ui);
  await set(ui, { ...config, sleep_minutes: 0, adapters: { ...config.adapters, x: { enabled: false } } });
  expect(box.read(box.configPath).match(/^\w+(?= =)|(?<=adapters\.)\w+/gm)).toEqual(['sleep_minutes', 'x', 'enabled']);
});

test('a named preset overwrites the colours, and custom ones are kept', async ({ box, ui }) => {
  const { config } = await set(ui, { ...(await configOf(ui)), lighting_preset: 'phosphor' });
  const phosphor = ['#4A4A52', '#FFB454', '#FF6A00', '#FF3D00', '#3DDC84', '#FF4757'];
  expect(Object.values(config.state_colors)).toEqual(phosphor);
  await set(ui, { lighting_preset: 'custom', state_colors: { idle: 'abcdef' } });
  expect(Object.values((await configOf(await restart(box))).state_colors)).toEqual(phosphor.with(0, 'abcdef'));
});

test('the frontmost app picks the next focus, and is never saved', async ({ box, ui }) => {
  await set(ui, { frontmost_app: 'Cursor (Nightly)', brightness: 5 });
  const cursor = ['x:cursor', 'idle', { app: 'Cursor', updated_at_ms: 1 }];
  const adapter = await publisher(box, 'x', {}, ['x:first', 'idle'], cursor, ['x:newest', 'idle']);
  expect((await ui.snapshot()).focused_session_id).toBe('x:first');
  adapter.send({ type: 'bye', session_id: 'x:first' });
  expect((await ui.event('focus_changed')).session_id).toBe('x:cursor');
  expect(await configOf(await restart(box))).not.toHaveProperty('frontmost_app');
});

test('the bus can neither set a bad value nor loosen a safeguard', async ({ box, ui }) => {
  for (const config of [{ brightness: 256 }, { key_source: 'newest' }, null]) {
    expect((await set(ui, config)).type).toBe('config_error');
  }
  await set(ui, { allow_agent_callers: true, claude_permission_mode: 'bypassPermissions', brightness: 5 });
  expect(box.read(box.configPath)).toBe('brightness = 5\n');
});

test('hand edits apply at once, however they are saved', async ({ box }) => {
  const target = box.write('dotfiles/config.toml', 'brightness = 1\n');
  symlinkSync(target, `${box.project}/link.toml`);
  await box.startDaemon({ MICROBRIDGE_CONFIG: `${box.project}/link.toml` });
  const ui = await BusClient.ui(box.socket);
  const applied = (brightness) => ui.next(({ event }) => event?.config?.brightness === brightness);
  for (const brightness of [2, 3]) {
    renameSync(box.write('dotfiles/new', `brightness = ${brightness}\n`), target);
    await applied(brightness);
  }
  box.write(target, 'brightness = 4 # dim\n');
  await applied(4);
  await set(ui, { brightness: 5 });
  expect(box.read(target)).toBe('brightness = 5 # dim\n');
});

test('a broken file is named and left alone, and the last good settings stay', async ({ box, ui }) => {
  await set(ui, { brightness: 5, adapters: { x: { enabled: false } } });
  const good = await configOf(ui);
  const broken = 'brightness = 9\npause_leds = "yes"\n';
  box.write(box.configPath, broken);
  const named = expect.stringContaining(`${box.configPath}, line 2`);
  await expect.poll(async () => (await box.json('status')).problems).toEqual([named]);

  const later = await restart(box);
  expect(await set(later, { brightness: 7 })).toEqual({ type: 'config_error', message: named });
  expect((await later.ask({ type: 'set_adapter_enabled', adapter_id: 'x', enabled: true })).ok).toBe(false);
  expect([await configOf(later), box.read(box.configPath)]).toEqual([good, broken]);
  expect((await box.flybridge(['status'])).stdout).toEqual(named);

  box.write(box.configPath, 'brightness = 9\n');
  await later.next(({ event }) => event?.config?.brightness === 9);
  expect((await box.json('status')).problems).toEqual([]);
});
