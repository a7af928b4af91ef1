import { expect } from 'vitest';
import { approveForOwner, rotateKey } from '../../src/gateway/shell.ts';
import { device } from '../../src/protocol/device.ts';
import { limits } from '../../src/protocol/limits.ts';
import { newId, SigningKey } from '../../src/system/ed25519.ts';
import { allow } from './support/phone.ts';
import { PlainBridge } from './support/plain-bridge.ts';
import { onBothDatabases } from './support/site.ts';
import { Wire } from './support/wire.ts';

onBothDatabases((test) => {
  test.for([
    ['15.1', 'darwin 15.1'],
    ['Linux 6.1.0', 'Linux 6.1.0'],
  ])('the version %s is shown as the system %s', async ([osVersion, system], { site, phone }) => {
    const code = await new PlainBridge(site.url).beginPairing({ osVersion });
    expect(await phone.ask('find_pairing', { code })).toMatchObject({ system });
  });

  test('a machine is shown by name, approved once, and then connects', async ({ site, phone }) => {
    const bridge = new PlainBridge(site.url);
    const code = await bridge.beginPairing({ deviceName: 'work\u001b[2J\0 laptop' });
    expect(bridge.pairing.pairUrl).toBe(`${site.url}/#pair=${code}`);
    const typed = code.toLowerCase().replace('-', ' ');
    expect(await phone.ask('find_pairing', { code: typed })).toMatchObject({ name: 'work laptop', from: '127.0.0.1' });
    expect(await bridge.pairingStatus()).toEqual({ status: 'pending' });

    const { machineId } = await phone.ask('approve_pairing', { code: typed });
    expect(await bridge.pairingStatus()).toMatchObject({
      deviceId: machineId,
      userId: phone.account.user.id,
      gatewayUrl: `${site.url.replace('http', 'ws')}/v1/bridge`,
    });
    await expect(phone.ask('approve_pairing', { code })).rejects.toThrow('No machine is waiting');
    expect(await bridge.handshake()).toEqual({ kind: 'auth.result', ok: true, serverKeys: bridge.serverKeys });
    await expect.poll(() => phone.account.machines).toMatchObject([{ id: machineId, online: true }]);
  });

  test('of two users who approve one code at once, one gets the machine', async ({ site, phone }) => {
    const guest = await phone.invite();
    const code = await new PlainBridge(site.url).beginPairing();
    const results = await Promise.allSettled([phone, guest].map((each) => each.ask('approve_pairing', { code })));
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  });

  test('a leaked pairing code expires, and so does what its id reveals', async ({ site, phone }) => {
    const [ignored, rejected] = [new PlainBridge(site.url), new PlainBridge(site.url)];
    const code = await ignored.beginPairing();
    await phone.ask('reject_pairing', { code: await rejected.beginPairing() });
    expect(await rejected.pairingStatus()).toEqual({ status: 'rejected' });
    const paired = await phone.pair();
    await site.pass(device.pairing.totalMs);
    await expect(approveForOwner(site, code)).rejects.toThrow('No machine is waiting');
    for (const bridge of [ignored, paired]) expect(await bridge.pairingStatus()).toEqual({ status: 'expired' });
  });

  test("a claim to replace a machine holds only for the approver's own", async ({ phone, bridge }) => {
    await (await phone.invite()).pair({ replacesDeviceId: bridge.id });
    expect(await bridge.handshake()).toMatchObject({ ok: true });
    const successor = await phone.pair({ replacesDeviceId: bridge.id });
    expect(phone.account.machines.map(({ id }) => id)).toEqual([successor.id]);
    expect(await bridge.wire.closed).toBe(4001);
  });

  test('pairings and guesses at their codes are rate-limited', async ({ site, phone }) => {
    const bridge = new PlainBridge(site.url);
    for (let count = 0; count < limits.pairingRate.burst; count++) await bridge.beginPairing();
    const refused = await bridge.requestPairing({}, { 'x-forwarded-for': '198.51.100.7' });
    expect([refused.status, (await refused.json()).error]).toEqual([429, expect.stringContaining('Try again in')]);
    for (let count = 0; count < limits.guessRate.burst; count++)
      await phone.ask('find_pairing', { code: 'AAAA' }).catch(() => {});
    await expect(phone.ask('approve_pairing', bridge.pairing)).rejects.toThrow('Too many');
    await site.pass(limits.pairingRate.everyMs, phone);
    expect((await bridge.requestPairing()).status).toBe(200);
  });

  test('a handshake that proves nothing is refused with its reason', async ({ phone }) => {
    const bridge = await phone.pair();
    const refusals = {
      bad_signature: { signature: new SigningKey().sign('other') },
      device_mismatch: { deviceId: newId('dev') },
      nonce_mismatch: { nonce: 'n'.repeat(43) },
      protocol_version: { protocolVersion: 0 },
      invalid_frame: { signature: null },
    };
    for (const [error, changes] of Object.entries(refusals)) {
      expect(await bridge.handshake(changes)).toEqual({ kind: 'auth.result', ok: false, error });
      expect(await bridge.wire.closed).toBe(4001);
    }
    expect(phone.account.machines).toMatchObject([{ online: false }]);
    expect(await bridge.handshake({ protocolVersion: 2 })).toMatchObject({ ok: true });
  });

  test('an event before the handshake changes nothing', async ({ site, phone, bridge }) => {
    const stranger = await Wire.open(`${site.url.replace('http', 'ws')}/v1/bridge`);
    stranger.send(bridge.event('approval.requested', bridge.approval()));
    expect(await stranger.closed).toBe(4001);
    expect((await phone.watch(bridge.id)).requests).toEqual([]);
  });

  test('a second socket replaces the first, whose end does not take the machine offline', async ({ phone, bridge }) => {
    const first = bridge.wire;
    await bridge.connect();
    expect(await first.closed).toBe(4000);
    await bridge.wire.handled();
    expect((await phone.reopen()).account.machines).toMatchObject([{ online: true }]);
  });

  test('revoking closes the socket, refuses the next, and deletes what was stored', async ({
    site,
    phone,
    bridge,
    machine,
  }) => {
    const outcome = machine.command(allow(await bridge.ask()));
    await bridge.command();
    await phone.ask('revoke_machine', { machineId: bridge.id });
    expect(await outcome).toMatchObject({ status: 'unknown' });
    expect(await bridge.wire.closed).toBe(4001);
    expect(await bridge.handshake()).toMatchObject({ ok: false, error: 'revoked' });
    for (const table of ['sessions', 'approvals', 'commands', 'facts', 'seen_events', 'notices'])
      expect(await site.query(`select * from ${table}`)).toEqual([]);
  });

  test('after a rotation a bridge trusts the new key alone, and the old is deleted', async ({
    site,
    bridge,
    machine,
  }) => {
    expect(await rotateKey(site)).toBe('k2');
    await site.pass(1);
    expect(await bridge.wire.closed).toBe(1012);
    expect(Object.keys((await bridge.handshake()).serverKeys)).toEqual(['k1', 'k2']);
    expect(await bridge.wire.closed).toBe(1012);
    await bridge.connect();
    expect(Object.keys(bridge.serverKeys)).toEqual(['k2']);
    const outcome = machine.command(allow(await bridge.ask()));
    await bridge.ack(await bridge.command());
    expect(await outcome).toMatchObject({ status: 'done' });
    await site.pass(limits.eventMemoryMs);
    expect(await site.query('select number from signing_keys')).toEqual([{ number: 2 }]);
  });

  test('a bridge that missed two rotations, or refuses the new key, is not stranded', async ({ site, phone }) => {
    const bridge = await phone.pair();
    await rotateKey(site);
    await rotateKey(site);
    await site.pass(limits.eventMemoryMs);
    bridge.takesNewKeys = false;
    await bridge.connect();
    const outcome = (await phone.reopen()).client(bridge.id).command(allow(await bridge.ask()));
    await bridge.ack(await bridge.command());
    expect(await outcome).toMatchObject({ status: 'done' });
    bridge.takesNewKeys = true;
    await bridge.handshake();
    expect(Object.keys(bridge.serverKeys)).toEqual(['k1', 'k3']);
  });
});
