import { once } from 'node:events';
import { expect, vi } from 'vitest';
import { device } from '../../src/protocol/device.ts';
import { limits } from '../../src/protocol/limits.ts';
import { allow, send } from './support/phone.ts';
import { PlainBridge } from './support/plain-bridge.ts';
import { ALL_TOPICS } from './support/receiver.ts';
import { onBothDatabases } from './support/site.ts';
import { Wire } from './support/wire.ts';

onBothDatabases((test) => {
  test('bad requests get a clear refusal', async ({ site }) => {
    const bridge = new PlainBridge(site.url);
    const post = (body, type) =>
      fetch(`${site.url}/v1/devices/pair/start`, { method: 'POST', body, headers: { 'content-type': type } });
    const cases = [
      [bridge.requestPairing({ publicKey: 'short' }), 400, 'publicKey'],
      [bridge.requestPairing({ protocolVersion: 0 }), 426, 'too old'],
      [bridge.requestPairing({ deviceName: 'x'.repeat(limits.gatewayBodyBytes) }), 413, 'over'],
      [post('{', 'application/json'), 400, 'Invalid'],
      [post('{}', 'text/plain'), 415, 'JSON'],
      [fetch(`${site.url}/v1/devices/pair/start`), 404, 'route'],
      [fetch(`${site.url}/v1/attachments/%00`), 404, 'attachment'],
    ];
    for (const [pending, status, words] of cases) {
      const response = await pending;
      expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(words)]);
    }
    await expect(Wire.open(`${site.url.replace('http', 'ws')}/other`)).rejects.toThrow('404');
  });

  test('bad frames are refused or passed over, and one too large closes its socket', async ({
    phone,
    bridge,
    machine,
  }) => {
    for (const text of ['{', 'null', '{"kind":"later"}', '['.repeat(100_000)]) {
      bridge.wire.socket.send(text);
      phone.wire.socket.send(text);
      expect(await phone.wire.take(({ type }) => type === 'refused')).toBeDefined();
    }
    await expect(phone.ask('revoke_login', { loginId: '\0' })).rejects.toThrow('is not an id');
    await bridge.ask();
    await expect.poll(() => machine.requests.length).toBe(1);
    bridge.wire.socket.send('x'.repeat(device.frameBytes + 1));
    expect(await bridge.wire.closed).toBe(1009);
  });

  test('a stranger is cut off for saying too much, and a flood for its rate', async ({ site, phone }) => {
    const stranger = await Wire.open(`${site.url.replace('http', 'ws')}/app`);
    stranger.socket.send('x'.repeat(100_000), { fin: false });
    expect(await stranger.closed).toBe(1006);
    while (phone.wire.isOpen) {
      for (let count = 0; count < limits.appRate.burst; count++) phone.wire.send({ type: 'ping' });
      await phone.wire.handled();
    }
    expect(await phone.wire.closed).toBe(1013);
  });

  test('a socket that never signs in times out', async ({ site, onTestFinished }) => {
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    for (const [path, waitMs, code] of [
      ['/app', limits.signInWaitMs, 1008],
      ['/v1/bridge', device.handshakeMs, 4001],
    ]) {
      const silent = await Wire.open(site.url.replace('http', 'ws') + path);
      const [deadline] = timers.mock.calls.findLast(([, milliseconds]) => milliseconds === waitMs);
      deadline();
      expect(await silent.closed).toBe(code);
    }
  });

  test('too many handshakes are told to wait, not to stop', async ({ phone }) => {
    const bridge = await phone.pair();
    let error = 'nonce_mismatch';
    while (error === 'nonce_mismatch') ({ error } = await bridge.handshake({ nonce: 'wrong' }));
    expect(error).toBe('rate_limited');
  });

  test('a forwarded address counts only when the proxy is trusted, and then only its own entry', async ({
    site,
    phone,
  }) => {
    const from = async () => {
      const code = await new PlainBridge(site.url).beginPairing({}, { 'x-forwarded-for': '192.0.2.1, 2001:db8::7' });
      return (await (await phone.reopen()).ask('find_pairing', { code })).from;
    };
    expect(await from()).toBe('127.0.0.1');
    await site.restart({ trustProxy: true, port: 0 });
    phone.url = site.url;
    expect(await from()).toBe('2001:db8:0:0::/64');
  });

  test('a drain waits for an ack under way, and takes on nothing new', async ({ site, bridge, machine }) => {
    const { url } = site;
    const outcome = machine.command(allow(await bridge.ask()));
    const command = await bridge.command();
    await bridge.wire.handled();
    const stopped = site.stop();
    const [health, refused] = await Promise.all([fetch(`${url}/v1/health`), machine.command(send(bridge))]);
    expect([health.status, refused.status]).toEqual([503, 'failed']);
    await bridge.ack(command);
    await stopped;
    expect([(await outcome).status, await bridge.wire.closed]).toEqual(['done', 1001]);
    expect(await site.query('select socket_id from machines')).toEqual([{ socket_id: null }]);
  });

  test("a bridge's ping is answered only once the events before it are stored", async ({ site, bridge }) => {
    await site.query('alter table activity rename to away');
    bridge.wire.send(bridge.event('session.event', bridge.said('kept')));
    bridge.wire.socket.ping();
    const stored = once(bridge.wire.socket, 'pong').then(() => site.query('select number from activity'));
    await site.query('alter table away rename to activity');
    expect(await stored).toEqual([{ number: 1 }]);
  });

  test('logs and metrics hold no secret and no text, and metrics are not public', async ({ site, phone: first }) => {
    const [{ owner }] = site.gateways;
    const { metricsPort } = await site.restart({ metricsPort: 0, port: 0 });
    const phone = await first.reopen(site.url);
    const bridge = await phone.pair({ deviceName: 'MARKER' });
    await bridge.connect([bridge.summary('working', { displayName: 'MARKER' })]);
    await phone.ask('set_push', { subscription: site.receiver.subscription, topics: ALL_TOPICS });
    await bridge.ask('$ MARKER');
    await bridge.tell('MARKER', 'MARKER');
    const outcome = phone.client(bridge.id).command(send(bridge, 'MARKER'));
    await bridge.ack(await bridge.command(), { status: 'failed', errorCode: 'MARKER', message: 'MARKER' });
    await outcome;
    await site.pass(limits.noticeDelayMs);

    const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
    expect(metrics).toContain('flybridge_sockets{peer="bridge"} 1');
    expect(metrics).toContain('flybridge_commands_total{status="failed"} 1');
    expect(site.logged).toContainEqual(expect.objectContaining({ event: 'machine_paired', machineId: bridge.id }));
    const secrets = [phone.token, owner.code, bridge.pairing.code, bridge.pairing.pairingId];
    for (const text of [...secrets, 'MARKER', 'secret-endpoint'])
      expect(metrics + JSON.stringify(site.logged)).not.toContain(text);
    const stored = JSON.stringify([
      await site.query('select * from logins'),
      await site.query('select * from pairings'),
    ]);
    for (const secret of secrets) expect(stored).not.toContain(secret);
    expect((await fetch(`${site.url}/metrics`)).status).toBe(404);
  });

  test('it serves the app under a strict policy', async ({ site }) => {
    const page = await fetch(site.url);
    expect(page.headers.get('content-security-policy')).toContain(
      `connect-src 'self' ${site.url.replace('http', 'ws')}`,
    );
    const script = await fetch(site.url + /src="([^"]+)"/.exec(await page.text())[1]);
    expect([page, script].map(({ headers }) => headers.get('cache-control'))).toEqual([
      'no-cache',
      expect.stringContaining('immutable'),
    ]);
    expect(await (await fetch(`${site.url}/v1/health`)).json()).toEqual({ ok: true });
  });

  test('a database from a newer version is refused', async ({ site }) => {
    await site.stop();
    await site.query('insert into migrations values (999)');
    await expect(site.start()).rejects.toThrow('Upgrade Flybridge');
  });
});
