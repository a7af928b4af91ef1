import { rmSync, statSync } from 'node:fs';
import { describe, expect, onTestFinished } from 'vitest';
import { test } from './fixtures.ts';
import { png } from './images.ts';
import { certificate, MADE_UP_HOST, startProxy } from './network.ts';
import { gatewayFor, link, linkState, restart } from './paired.ts';
import { mint } from './v1.ts';

const PAIRING = '../.microbridge/pairing.json';
const START = '/v1/devices/pair/start';
const failsWith = (reason) => ({ code: 1, stderr: expect.stringMatching(reason) });

async function otherGateway(box, options) {
  const gateway = await gatewayFor(box, options);
  onTestFinished(() => gateway.close());
  return gateway;
}

test('pair shows the code and waits, a running daemon connects at once, and unpair undoes it', async ({
  box,
  gateway,
}) => {
  await box.startDaemon();
  expect(await linkState(box)).toEqual({ state: 'unpaired' });
  gateway.pairingStatus = { status: 'pending' };
  const pairing = box.flybridge(['pair', gateway.url]);
  await gateway.until(() => gateway.requests.length === 2);
  expect(box.has(PAIRING)).toBe(false);
  gateway.pairingStatus = {};
  expect(await pairing).toMatchObject({ code: 0, stdout: expect.stringContaining('WXYZ-2345') });

  expect(await gateway.hello()).toMatchObject({
    osVersion: expect.stringMatching(/linux|darwin|macos/i),
    projects: [],
  });
  expect(await linkState(box)).toMatchObject({ state: 'connected' });
  expect(statSync(`${box.project}/${PAIRING}`).mode & 0o777).toBe(0o600);

  await box.json('unpair');
  expect(await gateway.until(() => gateway.connections[0].closeCode)).toBe(1000);
  expect([await linkState(box), box.has(PAIRING), gateway.connections.length]).toEqual([
    { state: 'unpaired' },
    false,
    1,
  ]);
});

test('a pairing that fails says why, and leaves the old one working', async ({ box, gateway, projectId }) => {
  const saved = box.read(PAIRING);
  const other = await otherGateway(box);
  const http = (status, body) => ({
    routes: new Map([[START, (_, response) => response.writeHead(status).end(body)]]),
  });
  for (const [behaviour, reason] of [
    [{ pairingStatus: { status: 'rejected' } }, /declined/],
    [{ pairingStatus: { status: 'expired' } }, /expired/],
    [{ pairingStatus: { status: 'used' } }, /used/],
    [{ pairingStatus: { status: 'pondering' } }, /status/],
    [{ pairingStatus: { serverKeys: {} } }, /serverKeys/],
    [{ pairingStatus: { gatewayUrl: `ws://${MADE_UP_HOST}` } }, /TLS|wss/],
    [{ pairingStart: { minBridgeVersion: '99.0.0' } }, /99\.0\.0/],
    [{ pairingStart: { protocolVersion: 2 } }, /protocol 2/],
    [http(200, '<html>'), /JSON|gateway/],
    [http(403), /not allow/],
    [http(404), /no gateway/],
    [http(426), /newer/],
    [http(429), /too many/],
    [http(503), /503/],
  ]) {
    Object.assign(other, { pairingStart: {}, pairingStatus: {}, routes: new Map() }, behaviour);
    other.requests.length = 0;
    expect(await box.flybridge(['pair', other.url])).toMatchObject(failsWith(reason));
    expect(other.requests.filter(({ url }) => url === START)).toHaveLength(reason.test('503') ? 3 : 1);
  }
  expect(box.read(PAIRING)).toBe(saved);
  expect(await restart(box, gateway)).toMatchObject({ projects: [{ projectId }] });
});

test('a new gateway gets a new key, and nothing that belonged to the old one', async ({ box, gateway, projectId }) => {
  const policy = ['settings.sync_public_policy', { smartApprovalsTierA: true }, { idempotencyKey: 'the-same-key' }];
  await gateway.command(...policy);
  const next = await otherGateway(box);
  await box.json('pair', next.url);
  expect(await next.hello()).toMatchObject({ projects: [{ projectId }] });
  await gateway.until(() => !gateway.link);
  expect(next.pairings[0].publicKey).not.toBe(gateway.pairings[0].publicKey);
  expect(next.pairings[0]).not.toHaveProperty('replacesDeviceId');
  expect(await next.command(...policy)).toMatchObject({ status: 'completed' });
  expect(await next.send(gateway.seal(next.body('project.list')))).toMatchObject({ errorCode: 'bad_signature' });

  const { deviceId } = next;
  await box.json('pair', next.url);
  expect(next.pairings[1].replacesDeviceId).toBe(deviceId);
});

test('sends nothing without TLS off loopback, without a URL, or for an agent', async ({ box, gateway }) => {
  expect(await box.flybridge(['pair', `http://${MADE_UP_HOST}`])).toMatchObject(failsWith(/TLS|https/));
  expect(await box.flybridge(['pair', `http://127.0.0.1.${MADE_UP_HOST}`])).toMatchObject(failsWith(/TLS|https/));
  expect(await box.flybridge(['pair'])).toMatchObject(failsWith(/url/i));
  const asAgent = () => box.flybridge(['pair', gateway.url], { env: { CLAUDECODE: '1' } });
  expect(await asAgent()).toMatchObject(failsWith(/CLAUDECODE/));
  expect(gateway.requests).toEqual([]);
  box.write(box.configPath, 'allow_agent_callers = true\n');
  expect(await asAgent()).toMatchObject({ code: 0 });
});

test("what a gateway says cannot drive the owner's terminal", async ({ box, gateway }) => {
  gateway.pairingStart = { code: 'AB\u001b[2J', pairUrl: `${gateway.url}/\u001b]0;x\u0007` };
  const paired = await box.flybridge(['pair', gateway.url]);
  gateway.verdict = { ok: false, error: 'no\u001b[2J' };
  await box.startDaemon();
  await expect.poll(() => linkState(box)).toMatchObject({ state: 'down' });
  const status = await box.flybridge(['status']);
  expect(paired.stdout + paired.stderr + status.stdout + box.daemon.stderr).not.toContain('\u001b');
});

describe('TLS', () => {
  test('trusts only a certificate that Node trusts, and status says when it does not', async ({ box }) => {
    const { tls, file } = certificate(box);
    const gateway = await otherGateway(box, { tls });
    expect(await box.flybridge(['pair', gateway.url])).toMatchObject(failsWith(/certificate/));
    const trust = { NODE_EXTRA_CA_CERTS: file };
    expect(await box.flybridge(['pair', gateway.url], { env: trust })).toMatchObject({ code: 0 });
    await box.startDaemon();
    await expect
      .poll(() => linkState(box))
      .toMatchObject({ state: 'down', detail: expect.stringMatching(/certificate/) });
    expect(gateway.connections).toEqual([]);
    await restart(box, gateway, 'SIGTERM', trust);
  });

  test('pairing, the socket and attachments all go through HTTPS_PROXY', async ({ box }) => {
    const { tls, file } = certificate(box);
    const gateway = await otherGateway(box, { tls, host: MADE_UP_HOST });
    const proxy = await startProxy(gateway.port);
    Object.assign(box.env, { NODE_EXTRA_CA_CERTS: file, HTTPS_PROXY: proxy.url });
    const projectId = await link(box, gateway);
    const start = (attachment) =>
      gateway.command('agent.start_session', {
        ...{ provider: 'codex', projectId, sessionId: mint('ses'), instruction: 'Look' },
        attachments: [attachment],
      });
    await start(gateway.attach(png(8)));
    await start({ ...gateway.attach(png(8)), downloadUrl: `https://localhost:${gateway.port}/` });
    expect(gateway.seen('attachment.consumed')).toMatchObject([{ ok: true }, { ok: false }]);
    expect(new Set(proxy.asked)).toEqual(new Set([`${MADE_UP_HOST}:${gateway.port}`]));
  });
});

describe('the connection', () => {
  test('answers a ping, and status follows it down and up', async ({ box, gateway, projectId: _ }) => {
    gateway.link.socket.send('{"kind":"ping"}');
    await gateway.until(() => gateway.link.frames.some(({ kind }) => kind === 'pong'));
    gateway.verdict = { ok: false, error: 'nonce_expired' };
    gateway.link.socket.terminate();
    await expect
      .poll(() => linkState(box))
      .toMatchObject({ state: 'down', detail: expect.stringMatching(/nonce_expired/) });
    gateway.verdict = {};
    await gateway.hello(1);
    expect(await linkState(box)).toMatchObject({ state: 'connected' });
  });

  test('stops when it is revoked, and pairing again mends it', async ({ box, gateway, projectId: _ }) => {
    gateway.verdict = { ok: false, error: 'revoked' };
    gateway.link.socket.terminate();
    await expect
      .poll(() => linkState(box))
      .toMatchObject({ state: 'stopped', detail: expect.stringMatching(/Pair again/) });
    gateway.verdict = {};
    await box.json('pair', gateway.url);
    await gateway.hello(2);
  });

  test('an event that could not be sent outlives kill -9', async ({ box, gateway, projectId }) => {
    gateway.mute = true;
    gateway.link.socket.terminate();
    await gateway.until(() => gateway.connections[1]?.nonce);
    await box.json('project', 'remove', projectId);
    gateway.mute = false;
    await restart(box, gateway);
    expect(gateway.seen('project.removed')).toEqual([{ projectId }]);
  });

  test('a damaged pairing is reported, and the rest of the daemon runs', async ({ box }) => {
    box.write(PAIRING, '{"deviceId":');
    await box.startDaemon();
    await expect.poll(() => linkState(box)).toMatchObject({ state: 'stopped', detail: expect.stringMatching(/pair/) });
    await box.json('unpair');
    expect(await linkState(box)).toEqual({ state: 'unpaired' });
  });
});

test('an unpaired daemon loads none of the link', async ({ box, gateway }) => {
  const loadsLink = async () => {
    const coverage = `${box.root}/coverage`;
    rmSync(coverage, { recursive: true, force: true });
    await box.startDaemon({ NODE_V8_COVERAGE: coverage });
    if (box.has(PAIRING)) await gateway.hello();
    await box.json('status');
    await box.stopDaemon();
    const files = box.exec('grep', ['-rhoE', '/[^"]*/dist/[^"]*\\.m?js', coverage]).trim().split('\n');
    return files.some((file) => /auth\.challenge|pagr\.server-keys/.test(box.read(file.replace(/^\/+/, '/'))));
  };
  await box.json('project', 'add');
  expect(await loadsLink()).toBe(false);
  await box.json('pair', gateway.url);
  expect(await loadsLink()).toBe(true);
});
