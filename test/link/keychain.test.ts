// A real Secret Service, on a session bus of the sandbox's own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect } from 'vitest';
import { until } from '../support/until.ts';
import { test } from './fixtures.ts';
import { linkState } from './paired.ts';

const PAIRING = '../.microbridge/pairing.json';

/** It starts no service by itself, and so can show no prompt. */
async function startBus(box) {
  box.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${box.root}/bus`;
  const config = box.write(
    `${box.root}/bus.conf`,
    `<busconfig><type>session</type><listen>${box.env.DBUS_SESSION_BUS_ADDRESS}</listen>
    <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  );
  await once(spawn('dbus-daemon', [`--config-file=${config}`, '--print-address'], { env: box.env }).stdout, 'data');
}

const call = (box, name, path, ...rest) => box.exec('dbus-send', ['--print-reply', `--dest=${name}`, path, ...rest]);
const secretService = (box, method, argument) =>
  call(
    box,
    'org.freedesktop.secrets',
    '/org/freedesktop/secrets',
    `org.freedesktop.Secret.Service.${method}`,
    argument,
  );

/** Gives a function that ends it. */
async function startKeyring(box) {
  const flags = ['--foreground', '--unlock', '--components=secrets'];
  const child = spawn('gnome-keyring-daemon', flags, { env: box.env, stdio: ['pipe', 'ignore', 'ignore'] });
  child.stdin.end('password');
  await until(() => call(box, 'org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ListNames').includes('secrets'));
  await until(() => secretService(box, 'ReadAlias', 'string:default').includes('login'));
  return () => child.kill('SIGKILL') && once(child, 'exit');
}

const storedKeys = (box) =>
  secretService(box, 'SearchItems', 'dict:string:string:service,flybridge').match(/object path/g)?.length ?? 0;

// On macOS these would use the developer's own keychain.
describe.runIf(process.platform === 'linux')('the device key', () => {
  test('lives in the keychain, one at a time, and goes with the pairing', async ({ box, gateway }) => {
    await startBus(box);
    await startKeyring(box);
    expect(await box.json('pair', gateway.url)).toMatchObject({ key: 'keychain' });
    await box.json('pair', gateway.url);
    gateway.pairingStatus = { status: 'rejected' };
    expect((await box.flybridge(['pair', gateway.url])).code).toBe(1);
    expect([storedKeys(box), Object.keys(JSON.parse(box.read(PAIRING)).key)]).toEqual([1, ['keychainAccount']]);
    await box.startDaemon();
    await gateway.hello();
    await box.json('unpair');
    expect(storedKeys(box)).toBe(0);
  });

  test('is not taken for missing while the keychain is locked, and is used once it opens', async ({ box, gateway }) => {
    await startBus(box);
    const stopKeyring = await startKeyring(box);
    await box.json('pair', gateway.url);
    const saved = box.read(PAIRING);
    secretService(box, 'Lock', 'array:objpath:/org/freedesktop/secrets/collection/login');
    expect(await box.flybridge(['pair', gateway.url])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Unlock'),
    });
    await box.startDaemon();
    await expect.poll(() => linkState(box)).toMatchObject({ state: 'down', detail: expect.stringContaining('locked') });
    expect([box.read(PAIRING), gateway.pairings.length, gateway.connections]).toEqual([saved, 1, []]);

    await stopKeyring();
    await startKeyring(box);
    await gateway.hello();
  });

  test('is in a private file where a session has no keychain', async ({ box, gateway }) => {
    await startBus(box);
    expect(await box.json('pair', gateway.url)).toMatchObject({ key: 'file' });
    const { seed } = JSON.parse(box.read(PAIRING)).key;
    gateway.secrets.add(seed);
    await box.startDaemon();
    await gateway.hello();
    expect(box.exec('grep', ['-rlFe', seed, box.root])).toBe(`${box.home}/.microbridge/pairing.json\n`);
  });
});
