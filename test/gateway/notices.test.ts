import { expect } from 'vitest';
import { limits } from '../../src/protocol/limits.ts';
import { allow, Phone } from './support/phone.ts';
import { ALL_TOPICS, Receiver } from './support/receiver.ts';
import { onBothDatabases } from './support/site.ts';

const subscribe = ({ receiver }, phone, topics = ALL_TOPICS) =>
  phone.ask('set_push', { subscription: receiver.subscription, topics });
const pushOf = (phone) => phone.account.logins[0].push;

onBothDatabases((test) => {
  test('a push names the project and opens the request, though sockets are open', async ({
    site,
    phone,
    bridge,
    machine,
  }) => {
    await subscribe(site, phone);
    const request = await bridge.ask('$ make déjà');
    await bridge.tell('approval.requested', request);
    await site.pass(limits.noticeDelayMs);
    await expect.poll(() => machine.requests.length).toBe(1);
    expect(site.receiver.pushes).toMatchObject([
      {
        topic: 'request',
        title: 'shop: Run a command',
        body: '$ make déjà',
        url: `${site.url}/#open=${bridge.id}/${bridge.sessionId}/${machine.requests[0].id}`,
      },
    ]);
    expect(site.receiver.received[0].headers.authorization).toContain(`k=${phone.account.pushKey}`);
  });

  test('a question, which only the machine can answer, is listed and pushed', async ({
    site,
    phone,
    bridge,
    machine,
  }) => {
    await subscribe(site, phone);
    await bridge.update('waiting_for_user');
    await bridge.tell('session.event', bridge.said('Which parser?', 'needs_input'));
    await site.pass(limits.noticeDelayMs);
    expect(site.receiver.pushes).toMatchObject([{ title: 'shop: Waits at the machine', body: 'Which parser?' }]);
    await expect
      .poll(() => machine.requests)
      .toMatchObject([{ notes: ['Which parser?'], can: { allow: false, deny: false } }]);
    expect(await machine.command(allow(machine.requests[0]))).toMatchObject({ status: 'failed' });

    await bridge.update('working');
    await bridge.update('waiting_for_user');
    await bridge.update('working');
    await site.pass(limits.noticeDelayMs);
    await expect.poll(() => machine.requests).toEqual([]);
    expect(site.receiver.pushes).toHaveLength(1);
  });

  test('what is answered or seen within a few seconds sends nothing', async ({ site, phone, bridge }) => {
    await subscribe(site, phone);
    const { approvalId } = bridge.approval();
    bridge.wire.send(bridge.event('approval.requested', bridge.approval('$ ls', { approvalId })));
    bridge.wire.send(bridge.event('approval.resolved_locally', { approvalId, resolution: 'allowed' }));
    bridge.wire.send(bridge.event('session.updated', bridge.summary('completed')));
    await bridge.update('working');
    await site.pass(limits.noticeDelayMs);
    expect(site.receiver.received).toEqual([]);
  });

  test('each topic is optional, and nobody hears of another user', async ({ site, phone, bridge }) => {
    await subscribe(site, phone, { request: false, finished: false, failed: true });
    const guest = await phone.invite();
    await guest.ask('set_webhook', { webhook: { url: site.receiver.origin, format: 'json' }, topics: ALL_TOPICS });
    await bridge.ask();
    await site.pass(limits.noticeDelayMs);
    await bridge.update('completed');
    await site.pass(limits.noticeDelayMs);
    await bridge.tell('session.event', bridge.said('Out of credit.', 'failed'));
    await bridge.update('failed');
    await site.pass(limits.noticeDelayMs);
    expect(site.receiver.received).toHaveLength(1);
    expect(site.receiver.pushes).toMatchObject([{ title: 'shop: Codex failed', body: 'Out of credit.' }]);
  });

  test("a test push is not reported as delivered until the phone's receipt", async ({ site, phone }) => {
    await subscribe(site, phone);
    const { sentAt } = await phone.ask('test_target', { target: 'push' });
    expect(pushOf(phone)).toEqual({
      host: new URL(site.receiver.origin).host,
      topics: ALL_TOPICS,
      gone: false,
      sentAt,
    });
    const receipt = site.url + site.receiver.pushes[0].receiptPath;
    expect((await fetch(`${receipt}x`, { method: 'POST' })).status).toBe(404);
    expect((await fetch(receipt, { method: 'POST' })).status).toBe(200);
    await expect.poll(() => pushOf(phone).receivedAt).toBeGreaterThanOrEqual(sentAt);
  });

  test('a dead subscription is dropped and shown, until a new one comes', async ({ site, phone, bridge }) => {
    await subscribe(site, phone);
    site.receiver.status = 410;
    await expect(phone.ask('test_target', { target: 'push' })).rejects.toThrow('has ended');
    await subscribe(site, phone);
    await bridge.ask();
    await site.pass(limits.noticeDelayMs);
    expect([pushOf(phone).gone, site.receiver.received.length]).toEqual([true, 1]);
    site.receiver.subscription.endpoint += '-renewed';
    await subscribe(site, phone);
    expect(pushOf(phone).gone).toBe(false);
  });

  test('a push survives a restart and a service that is down for a while', async ({ site, phone, bridge }) => {
    await subscribe(site, phone);
    site.receiver.status = 503;
    await bridge.ask();
    await site.restart();
    await site.pass(limits.noticeDelayMs);
    expect(pushOf(await phone.reopen()).error).toContain('503');
    site.receiver.status = 201;
    const failures = site.receiver.received.length;
    for (const waitMs of limits.noticeRetriesMs) await site.pass(waitMs);
    expect([site.receiver.received.length - failures, pushOf(await phone.reopen()).error]).toEqual([1, undefined]);
  });

  test('a browser that signs in again is not pushed twice', async ({ site, phone, bridge }) => {
    await subscribe(site, phone);
    await subscribe(site, await Phone.signIn(site.url, await phone.ask('new_sign_in_code')));
    await bridge.ask();
    await site.pass(limits.noticeDelayMs);
    expect(site.receiver.pushes).toHaveLength(1);
  });

  test("a webhook is sent in ntfy's format or as JSON, and its address is never given back", async ({
    site,
    phone,
    bridge,
  }) => {
    await bridge.tell('project.registered', { ...bridge.project, displayName: 'café\r\nx: y' });
    for (const format of ['ntfy', 'json']) {
      await phone.ask('set_webhook', {
        webhook: { url: `${site.receiver.origin}/secret-topic`, format },
        topics: ALL_TOPICS,
      });
      await bridge.ask();
      await site.pass(limits.noticeDelayMs);
    }
    const [ntfy, json] = site.receiver.received;
    const title = 'café x: y: Run a command';
    expect(ntfy.headers).toMatchObject({
      title: `=?UTF-8?B?${btoa(unescape(encodeURIComponent(title)))}?=`,
      click: /#open=/,
    });
    expect([ntfy.path, String(ntfy.body)]).toEqual(['/secret-topic', '$ npm test']);
    expect(JSON.parse(json.body)).toMatchObject({ topic: 'request', title, body: '$ npm test' });
    expect(JSON.stringify(phone.wire.frames)).not.toContain('secret-topic');
    await phone.ask('remove_target', { target: 'webhook' });
    expect(phone.account.webhook).toBeUndefined();
  });

  test('no address, name or redirect reaches a private server', async ({ site, phone, onTestFinished }) => {
    const inside = await Receiver.start();
    onTestFinished(() => inside.close());
    const { port } = new URL(inside.origin);
    const hook = (url) => phone.ask('set_webhook', { webhook: { url, format: 'json' }, topics: ALL_TOPICS });
    await expect(hook(inside.origin)).rejects.toThrow('https://');
    for (const host of ['127.0.0.1', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])
      await expect(hook(`https://${host}:${port}/`)).rejects.toThrow('not a public address');
    const subscription = { ...inside.subscription, endpoint: `https://127.0.0.1:${port}/` };
    await expect(phone.ask('set_push', { subscription, topics: ALL_TOPICS })).rejects.toThrow('not a public address');

    await hook(`https://localhost:${port}/`);
    await expect(phone.ask('test_target', { target: 'webhook' })).rejects.toThrow('not a public address');
    await hook(site.receiver.origin);
    Object.assign(site.receiver, { status: 307, headers: { location: inside.origin } });
    await expect(phone.ask('test_target', { target: 'webhook' })).rejects.toThrow('307');
    expect(inside.connections).toBe(0);
  });
});
