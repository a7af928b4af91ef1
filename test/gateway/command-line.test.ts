import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/daemon-test.ts';
import { ownerOf, Phone, send } from './support/phone.ts';
import { PlainBridge } from './support/plain-bridge.ts';

const GATEWAY = ['gateway', '--port', '0'];

test('the shell approves a pairing before the owner link is opened, and gives a new link', async ({ box }) => {
  const gateway = await box.serve([...GATEWAY, '--data', join(box.root, 'data')]);
  const data = ['--data', join(box.root, 'data')];
  const bridge = new PlainBridge(gateway.url);
  const code = await bridge.beginPairing();
  const byAgent = await box.flybridge(['gateway', 'approve', code, ...data], { env: { CLAUDECODE: '1' } });
  expect(byAgent).toMatchObject({ code: 1, stderr: expect.stringContaining('An agent may not') });
  const { machineId, name } = await box.json('gateway', 'approve', code, ...data);
  expect([(await bridge.pairingStatus()).deviceId, name]).toEqual([machineId, 'laptop']);

  const { link } = await box.json('gateway', 'owner-link', ...data);
  expect((await ownerOf({ ownerLink: link }, gateway.url)).account.machines).toMatchObject([{ id: machineId }]);
  expect(await box.json('gateway', 'rotate-key', ...data)).toEqual({ keyId: 'k2' });
  expect(statSync(join(box.root, 'data/gateway.db')).mode & 0o777).toBe(0o600);

  await bridge.handshake();
  gateway.child.kill('SIGTERM');
  expect(await gateway.exited).toEqual([0, null]);
  expect(
    gateway.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).event),
  ).toContain('stopped');
});

test('there is no default secret: nothing of one gateway is good at another', async ({ box }) => {
  const sides = [];
  for (const name of ['one', 'two']) {
    const gateway = await box.serve([...GATEWAY, '--data', name]);
    const phone = await ownerOf(gateway, gateway.url);
    const { serverKeys } = await phone.pair();
    sides.push({
      url: gateway.url,
      token: phone.token,
      secrets: [gateway.ownerLink.split('=')[1], phone.account.pushKey, serverKeys.k1],
    });
  }
  expect(new Set(sides.flatMap(({ secrets }) => secrets)).size).toBe(6);
  expect(await (await Phone.signIn(sides[1].url, { token: sides[0].token })).wire.closed).toBe(4001);
});

test('after kill -9 on SQLite nothing stays online, and a recorded command is still delivered', async ({ box }) => {
  const first = await box.serve(GATEWAY);
  const phone = await ownerOf(first, first.url);
  const bridge = await phone.pair();
  await bridge.connect();
  void phone.client(bridge.id).command(send(bridge));
  const command = await bridge.command();
  expect((await box.flybridge(GATEWAY)).stderr).toContain('already running');
  first.child.kill('SIGKILL');
  await first.exited;

  const { url, ownerLink } = await box.serve(GATEWAY);
  expect([ownerLink, (await phone.reopen(url)).account.machines[0].online]).toEqual([undefined, false]);
  await bridge.connect(undefined, url);
  expect(await bridge.command()).toEqual(command);
});

test.for([
  [['--public-url', 'http://gateway.example'], 'must begin with https://'],
  [['--public-url', 'https://gateway.example/path'], 'no path'],
  [['--port', '70000'], '65535'],
  [['--database-url', 'mysql://user:hunter2@/x'], 'postgres://'],
  [['--database-url', 'postgres://user:hunter2@/x?host=/nonexistent'], 'cannot be opened'],
  [['approve', 'ABCD-EFGH'], 'No gateway has run'],
  [['unheard-of'], 'too many arguments'],
])('gateway %j fails with its cause, and prints no password', async ([args, cause], { box }) => {
  const { code, stderr } = await box.flybridge(['gateway', ...args]);
  expect([code, stderr, stderr.includes('hunter2')]).toEqual([1, expect.stringContaining(cause), false]);
});
