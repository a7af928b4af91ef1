import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BusClient } from '../support/bus-client.ts';
import { publisher, startOnOwnPort, test } from '../support/daemon-test.ts';
import { cli } from '../support/sandbox.ts';

const mode = (path) => statSync(path).mode & 0o777;
const daemons = (box) => box.processes().filter(({ command }) => command.endsWith('flybridge.js daemon'));

test('its socket, folder and database are private', async ({ box }) => {
  const folder = dirname(box.socket);
  mkdirSync(folder, { mode: 0o755 });
  await box.startDaemon();
  const files = [box.socket, ...['flybridge.db', 'flybridge.db-wal'].map((name) => join(folder, name))];
  expect([folder, ...files].map(mode)).toEqual([0o700, 0o600, 0o600, 0o600]);
});

test('a shared folder that MICROBRIDGE_SOCKET names keeps its mode, and a new one is private', async ({ box }) => {
  chmodSync(box.project, 0o755);
  for (const [folder, expected] of [
    [box.project, 0o755],
    [join(box.project, 'new'), 0o700],
  ]) {
    const { socket } = await box.startDaemon({ MICROBRIDGE_SOCKET: join(folder, 'bus.sock') });
    expect([mode(folder), mode(socket)]).toEqual([expected, 0o600]);
    await box.stopDaemon();
    expect(existsSync(socket)).toBe(false);
  }
});

test('a second daemon says that one is running, and disturbs nothing', async ({ box, ui: _ }) => {
  for (const env of [{}, { HOME: box.project, MICROBRIDGE_SOCKET: box.socket }]) {
    // Its input stays open, which must not keep it from exiting.
    const second = await box.flybridge(['daemon', '--exit-with-parent'], { env });
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
  }
  expect((await box.json('status')).sessions).toEqual([]);
});

test('the socket that a killed daemon left is replaced', async ({ box, ui: _ }) => {
  await box.stopDaemon('SIGKILL');
  expect((await box.flybridge(['status'])).stderr).toContain('not running');
  expect(existsSync(box.socket)).toBe(true);
  await box.startDaemon();
  expect((await box.json('status')).sessions).toEqual([]);
});

test('a socket path that cannot be used is explained, and a file there is kept', async ({ box }) => {
  const start = async (path) => (await box.flybridge(['--no-open'], { env: { MICROBRIDGE_SOCKET: path } })).stderr;
  expect(await start(join(box.root, 'x'.repeat(110)))).toContain('too long');
  expect(await start(box.write('notes', 'mine'))).toContain('not a socket');
  expect(box.read('notes')).toBe('mine');
});

test.for(['not JSON', '{"type":"snapshot","snapshot":{}}'])(
  'a stranger that says %s is named',
  async (line, { box }) => {
    const path = join(box.root, 'other.sock');
    const server = createServer((socket) => socket.on('error', () => {}).write(`${line}\n`)).listen(path);
    onTestFinished(() => server.close());
    const { stderr } = await box.flybridge(['status'], { env: { MICROBRIDGE_SOCKET: path } });
    expect(stderr).toMatch(/^flybridge: Another program/);
  },
);

test('--exit-with-parent ends it with its input', async ({ box }) => {
  const { child, exited } = await box.serve(['daemon', '--exit-with-parent']);
  child.stdin.end();
  expect([await exited, existsSync(box.socket)]).toEqual([[0, null], false]);
});

test('it still tidies up on a signal after it has saved the config', async ({ box, ui }) => {
  await ui.ask({ type: 'set_config', config: { brightness: 1 } });
  await box.stopDaemon();
  expect([await box.daemon.exited, existsSync(box.socket)]).toEqual([[0, null], false]);
});

test('flybridge starts one daemon, however many ask at once', async ({ box }) => {
  const results = await Promise.all([1, 2, 3].map(() => box.json('--no-open')));
  expect(new Set(results.map(({ deskUrl }) => deskUrl)).size).toBe(1);
  expect(new Set(results.map(({ link }) => link)).size).toBe(3);
  await expect.poll(() => daemons(box)).toHaveLength(1);
});

test('flybridge waits for a daemon that is on its way out', async ({ box }) => {
  const { child } = await box.startDaemon({ MICROBRIDGE_SOCKET: join(box.root, 'old.sock') });
  const opened = box.json('--no-open');
  const tried = new Set();
  await expect.poll(() => daemons(box).reduce((all, { pid }) => all.add(pid), tried).size).toBeGreaterThan(1);
  child.kill();
  expect((await opened).link).toContain('#sign-in=');
});

test('daemon --stop can be followed at once by a new start', async ({ box }) => {
  await startOnOwnPort(box);
  expect(await box.json('daemon', '--stop')).toEqual({ stopped: true });
  expect((await box.json('--no-open')).deskUrl).toBe(box.daemon.deskUrl);
  await box.json('daemon', '--stop');
  expect(await box.json('daemon', '--stop')).toEqual({ stopped: false });
});

// Makes the daemon list, on a signal, the timers that are due within a day.
const TIMER_PROBE = `
const timers = new Map();
require('node:async_hooks').createHook({
  init: (id, type, _, timer) => { if (type === 'Timeout') timers.set(id, timer); },
  destroy: (id) => timers.delete(id),
}).enable();
process.on('SIGUSR2', () => {
  console.log(JSON.stringify([...timers.values()].map((timer) => timer._idleTimeout).filter((ms) => ms < 864e5)));
});`;

test('an idle daemon has no timer to wake it', async ({ box }) => {
  const { child } = await box.startDaemon({ NODE_OPTIONS: `--require ${box.write('probe.cjs', TIMER_PROBE)}` });
  await BusClient.ui(box.socket);
  await (await BusClient.app(box.socket)).snapshot();
  await publisher(box, 'x', {}, ['x:1', 'working'], ['x:2', 'awaiting_approval']);
  const timers = async () => {
    child.kill('SIGUSR2');
    return JSON.parse((await once(child.stdout, 'data'))[0]);
  };
  await expect.poll(timers, { timeout: 10_000 }).toEqual([]);
});

test.for(['SIGINT', 'SIGHUP'])('the demo is labelled, and leaves nothing after %s', async (signal, { box }) => {
  const demo = await box.serve(['demo']);
  const { stdout } = await box.flybridge(['status'], { env: { MICROBRIDGE_SOCKET: demo.socket } });
  expect(stdout).toContain('sample sessions');
  demo.child.kill(signal);
  expect(await demo.exited).toEqual([0, null]);
  expect([readdirSync(box.env.TMPDIR), readdirSync(box.home), box.processes()]).toEqual([[], ['project'], []]);
});

test('status --watch prints each change, and fails when the daemon goes', async ({ box, ui: _ }) => {
  const watch = spawn(process.execPath, [cli, 'status', '--watch'], { env: box.env });
  const exited = once(watch, 'close');
  let output = '';
  watch.stdout.on('data', (text) => {
    output += text;
  });
  await expect.poll(() => output).toContain('No sessions');
  await publisher(box, 'x', {}, ['x:1', 'thinking']);
  await expect.poll(() => output).toMatch(/x:1 +thinking/);
  await box.stopDaemon();
  expect(await exited).toEqual([1, null]);
});
