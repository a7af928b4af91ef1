import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LinkRig } from '../../test/link/link-rig.ts';
import { canonical, signer } from '../../test/link/v1.ts';
import { SigningKey } from '../system/ed25519.ts';
import { backoffMs, Connection } from './connection.ts';

/** A connection by itself, so that its timer is the only one. */
async function bare(prepare = () => {}) {
  const rig = await LinkRig.create();
  const { gateway } = rig;
  const key = new SigningKey();
  const { deviceId, gatewayUrl } = gateway.enrol(key.publicKey);
  const owner = {
    ...Object.fromEntries(
      ['onAuthenticated', 'onCommand', 'onReceipt', 'onHeartbeat', 'warn'].map((name) => [name, vi.fn()]),
    ),
    deviceId,
    url: gatewayUrl,
    loadKey: async () => key,
    onState: (view) => rig.views.push(view),
  };
  await prepare(gateway, owner);
  rig.link = new Connection(owner);
  /** Runs the timer, and gives how long it was and what came of it. */
  const retry = async () => {
    const before = Date.now();
    const { state } = await rig.viewAfter(() => vi.advanceTimersToNextTimer());
    return [(Date.now() - before) / 1000, state];
  };
  const ended = () => rig.until(() => /down|stopped/.test(rig.views.at(-1).state) && vi.getTimerCount() <= 1);
  return { rig, gateway, owner, retry, ended };
}

const refusing = (error) => (gateway) => Object.assign(gateway, { verdict: { ok: false, error } });

test('backoff doubles from a second to a minute, with jitter that never passes the minute', () => {
  expect([0, 1, 5, 6, 5000].map((failures) => backoffMs(failures, 0.5))).toEqual([1000, 2000, 32_000, 60_000, 60_000]);
  expect([backoffMs(0, 0), backoffMs(0, 1), backoffMs(9, 0), backoffMs(9, 1)]).toEqual([500, 1500, 30_000, 60_000]);
});

describe('a refusal', () => {
  test.each(['nonce_expired', 'never_heard_of'])(
    '%s is retried with backoff, which a success resets',
    async (error) => {
      vi.spyOn(Math, 'random').mockReturnValue(0.5);
      const { gateway, retry, ended } = await bare(refusing(error));
      for (const seconds of [1, 2, 4]) {
        await gateway.until(() => gateway.connections.at(-1)?.closeCode === 4001);
        await ended();
        expect(await retry()).toEqual([seconds, 'down']);
      }
      gateway.verdict = {};
      await ended();
      expect(await retry()).toEqual([8, 'connected']);
      gateway.link.socket.terminate();
      await ended();
      expect(await retry()).toEqual([1, 'connected']);
    },
  );

  test('rate_limited waits a minute', async () => {
    const { retry, ended } = await bare(refusing('rate_limited'));
    await ended();
    expect(await retry()).toEqual([60, 'down']);
  });

  test.each([
    ...['revoked', 'bad_signature', 'device_mismatch', 'protocol_version'].map((error) => [
      error,
      { ok: false, error },
      4001,
    ]),
    ['99.1', { minBridgeVersion: '99.1' }, 4002],
  ])('%s stops it for good', async (reason, verdict, code) => {
    const { rig, gateway, owner, ended } = await bare((gateway) => Object.assign(gateway, { verdict }));
    await ended();
    expect(await gateway.until(() => gateway.connections[0].closeCode)).toBe(code);
    expect(rig.views.at(-1)).toEqual({ state: 'stopped', detail: expect.stringContaining(reason) });
    expect([vi.getTimerCount(), owner.onAuthenticated.mock.calls]).toEqual([0, []]);
  });
});

test('after close 4000 it says why, and waits five minutes', async () => {
  const { rig, gateway, retry, ended } = await bare((gateway) =>
    Object.assign(gateway.verdict, { minBridgeVersion: '0.0.9' }),
  );
  await rig.until(() => rig.link.isUp);
  gateway.link.socket.close(4000);
  await ended();
  expect(rig.views.at(-1).detail).toContain('Another machine');
  expect(await retry()).toEqual([300, 'connected']);
});

test('a gateway that shuts down is said to have done so', async () => {
  const { rig, gateway, ended } = await bare(() => {});
  await rig.until(() => rig.link.isUp);
  gateway.link.socket.close(1001);
  await ended();
  expect(rig.views.at(-1).detail).toContain('shut down');
});

test('before its proof is accepted it takes no command and no success, and it gives up after 20 seconds', async () => {
  const { rig, gateway, owner, retry } = await bare((gateway) => Object.assign(gateway, { mute: true }));
  const { socket, frames } = await gateway.until(() => gateway.connections.find(({ nonce }) => nonce));
  const command = { kind: 'command', envelope: gateway.envelope('project.list') };
  for (const frame of [
    { kind: 'auth.challenge', nonce: 'short' },
    { kind: 'auth.result', ok: true },
    command,
    { kind: 'ping' },
  ]) {
    socket.send(JSON.stringify(frame));
  }
  await gateway.until(() => frames.length === 2);
  expect([frames[1].kind, rig.link.isUp, owner.onCommand.mock.calls]).toEqual(['pong', false, []]);
  expect(await retry()).toEqual([20, 'down']);
  expect(await gateway.until(() => gateway.connections[0].closeCode)).toBe(4001);
});

test('a proxy that never answers is given up on, and its socket closed', async () => {
  const proxy = createServer().listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  vi.stubEnv('https_proxy', `http://127.0.0.1:${proxy.address().port}`).stubEnv('no_proxy', 'none');
  onTestFinished(() => proxy.close() && void vi.unstubAllEnvs());
  const arrival = once(proxy, 'connection');
  const { rig } = await bare((_, owner) => Object.assign(owner, { url: 'wss://gateway.invalid' }));
  const [socket] = await arrival;
  socket.on('error', () => {}).resume();
  expect(await rig.viewAfter(() => vi.advanceTimersByTime(21_000))).toMatchObject({ state: 'down' });
  await rig.until(() => socket.destroyed);
});

describe('a live link', () => {
  test('beats every 20 seconds, with the number of live sessions and a ping', async () => {
    const rig = await LinkRig.connected();
    await rig.shared('one');
    (await rig.shared('two')).state('done');
    await rig.pass(19);
    expect(rig.gateway.seen('device.heartbeat')).toEqual([]);
    const { pings } = rig.gateway.link;
    await rig.pass(101);
    expect(rig.gateway.seen('device.heartbeat')).toEqual(Array(6).fill({ activeSessions: 1 }));
    expect([rig.gateway.link.pings - pings, rig.gateway.connections.length]).toEqual([6, 1]);
  });

  test.each([
    ['60 seconds of silence', 0, 60],
    ['sleep', 3600, 20],
    ['the clock is set back', -3600, 20],
  ])('is dropped after %s', async (_, jump, seconds) => {
    const { rig, gateway } = await bare();
    await rig.until(() => rig.link.isUp);
    gateway.link.socket.pause();
    vi.setSystemTime(Date.now() + jump * 1000);
    vi.advanceTimersByTime(seconds * 1000 - 1);
    expect(rig.link.isUp).toBe(true);
    expect(await rig.viewAfter(() => vi.advanceTimersByTime(2))).toEqual({
      state: 'down',
      detail: 'The gateway went silent.',
    });
  });
});

describe('server keys', () => {
  const setOf = (...keys) => Object.fromEntries(keys.map(({ id, publicKey }) => [id, publicKey]));
  const offer = (by, serverKeys, prefix = 'pagr.server-keys.v1:') => ({
    serverKeys,
    serverKeysSignature: { keyId: by.id, signature: by.sign(prefix + canonical(serverKeys)) },
  });
  /** Offers a set in one handshake, and gives which keys work then and on a later link. */
  async function working(rig, verdict, keys) {
    const { gateway } = rig;
    const rounds = [];
    for (gateway.verdict of [verdict, {}]) {
      await rig.reopen();
      const acks = await Promise.all(keys.map((key) => gateway.send(gateway.seal(gateway.body('project.list'), key))));
      rounds.push(acks.map(({ status }) => status === 'completed'));
    }
    expect(rounds[1]).toEqual(rounds[0]);
    return rounds[0];
  }

  test('rotate by a signed set, after which the old key cannot come back', async () => {
    const rig = await LinkRig.create();
    const keys = [rig.gateway.key, signer('k2')];
    const [old, next] = keys;
    expect(await working(rig, offer(old, setOf(old, next)), keys)).toEqual([true, true]);
    expect(await working(rig, { serverKeys: setOf(next) }, keys)).toEqual([false, true]);
    expect(await working(rig, offer(old, setOf(old, next)), keys)).toEqual([false, true]);
  });

  test('stay as they are for any other offer', async () => {
    const rig = await LinkRig.create();
    const keys = [rig.gateway.key, signer('k2'), signer('k1')];
    const [pinned, added, swapped] = keys;
    for (const verdict of [
      { serverKeys: setOf(pinned, added) },
      { serverKeys: setOf(swapped) },
      { serverKeys: {} },
      offer(pinned, {}),
      offer(pinned, { k2: 'not a key' }),
      offer(added, setOf(pinned, added)),
      offer(swapped, setOf(swapped)),
      offer(pinned, setOf(pinned, added), ''),
      { ...offer(pinned, setOf(pinned)), serverKeys: setOf(pinned, added) },
    ]) {
      expect(await working(rig, verdict, keys)).toEqual([true, false, false]);
    }
  });
});
