import { expect } from 'vitest';
import { newOwnerLink } from '../../src/gateway/shell.ts';
import { limits } from '../../src/protocol/limits.ts';
import { allow, Phone, send } from './support/phone.ts';
import { ALL_TOPICS } from './support/receiver.ts';
import { onBothDatabases } from './support/site.ts';
import { Wire } from './support/wire.ts';

const closeCodeOf = async (url, secrets) => (await Phone.signIn(url, secrets)).wire.closed;

onBothDatabases((test) => {
  test('the owner link is given on the first start alone, and works once', async ({ site }) => {
    const { code, link } = site.gateways[0].owner;
    expect(link).toBe(`${site.url}/#sign-in=${code}`);
    const phones = await Promise.all([1, 2, 3].map(() => Phone.signIn(site.url, { code })));
    const [phone, ...others] = phones.filter(({ token }) => token);
    expect(others).toEqual([]);
    expect((await site.restart()).owner).toBeUndefined();
    expect((await phone.reopen()).account).toMatchObject({ user: { isOwner: true }, logins: [{ name: 'Test phone' }] });
  });

  test('a client that has not signed in reaches nothing', async ({ site, bridge }) => {
    for (const secrets of [{}, { token: '' }, { token: 'secret' }, { code: '' }, { code: '0000-0000-0000-0000' }])
      expect(await closeCodeOf(site.url, secrets)).toBe(4001);
    const stranger = await Wire.open(`${site.url.replace('http', 'ws')}/app`);
    stranger.send({ type: 'machine', machineId: bridge.id, sentAt: Date.now(), message: { type: 'subscribe' } });
    expect([await stranger.closed, stranger.frames]).toEqual([4001, []]);
  });

  test('a leaked link is withdrawn by a newer one, and expires', async ({ site }) => {
    const newer = await newOwnerLink(site);
    expect(await closeCodeOf(site.url, site.gateways[0].owner)).toBe(4001);
    await site.pass(limits.ownerLinkMs);
    expect(await closeCodeOf(site.url, newer)).toBe(4001);
  });

  test('a typed code signs in an installed app, and a good token leaves it unspent', async ({ site, phone }) => {
    const { code } = await phone.ask('new_sign_in_code');
    expect((await Phone.signIn(site.url, { code, token: phone.token })).account.loginId).toBe(phone.account.loginId);
    await Phone.signIn(site.url, { code: ` ${code.toLowerCase().replaceAll('-', '')} `, name: 'Installed app' });
    await expect.poll(() => phone.account.logins.map(({ name }) => name)).toEqual(['Test phone', 'Installed app']);
  });

  test('a revoked login loses its socket, its token, its push and any code that it made', async ({ site, phone }) => {
    const lost = await Phone.signIn(site.url, await phone.ask('new_sign_in_code'));
    await lost.ask('set_push', { subscription: site.receiver.subscription, topics: ALL_TOPICS });
    const spare = await lost.ask('new_sign_in_code');
    await phone.ask('revoke_login', { loginId: lost.account.loginId });
    expect(await lost.wire.closed).toBe(4001);
    expect(await closeCodeOf(site.url, { token: lost.token })).toBe(4001);
    expect(await closeCodeOf(site.url, spare)).toBe(4001);
    expect(await site.query('select * from targets')).toEqual([]);
  });

  test('a login revoked a moment ago cannot allow, though its socket is still open', async ({
    site,
    bridge,
    machine,
  }) => {
    const request = await bridge.ask();
    await site.query('delete from logins');
    expect(await machine.command(allow(request))).toMatchObject({ status: 'failed' });
    expect(bridge.envelopes).toEqual([]);
  });

  test('a login that is not used ends', async ({ site, phone }) => {
    await site.pass(limits.loginMs);
    expect(await closeCodeOf(site.url, { token: phone.token })).toBe(4001);
  });

  test('guessing codes is stopped, and locks out nobody who has a token', async ({ site, phone }) => {
    const codes = [];
    for (let count = 0; count < limits.guessRate.burst; count++)
      codes.push(await closeCodeOf(site.url, { code: 'AAAA' }));
    expect(codes.at(-1)).toBe(4029);
    expect((await phone.reopen()).token).toBe(phone.token);
  });

  test("one user's ids reach nothing of another's", async ({ phone, bridge, machine }) => {
    const request = await bridge.ask();
    await bridge.tell('session.event', bridge.said('private'));
    const guest = await phone.invite();
    expect(guest.account).toMatchObject({ machines: [], guests: [], user: { isOwner: false } });

    const stolen = guest.client(bridge.id);
    stolen.subscribe(() => {});
    expect(await stolen.command(allow(request))).toEqual({ status: 'failed', message: 'You have no such machine.' });
    await expect(stolen.fetch({ type: 'activity', sessionId: bridge.sessionId })).rejects.toThrow('no such machine');
    await expect(guest.ask('revoke_machine', { machineId: bridge.id })).rejects.toThrow('no such machine');
    await expect(guest.ask('revoke_login', { loginId: phone.account.loginId })).rejects.toThrow('no such login');
    await expect(guest.ask('invite', { name: 'another' })).rejects.toThrow('owner');
    await expect(guest.ask('remove_user', { userId: phone.account.user.id })).rejects.toThrow('owner');

    const theirs = await guest.pair();
    await theirs.connect();
    const own = guest.client(theirs.id);
    for (const command of [allow(request), send(bridge)])
      expect(await own.command(command)).toMatchObject({ status: 'failed' });
    expect(await own.fetch({ type: 'activity', sessionId: bridge.sessionId })).toEqual([]);
    expect(JSON.stringify(guest.wire.frames)).not.toMatch(/private|npm test/);
    expect(await phone.client(theirs.id).command(send(theirs))).toMatchObject({ message: 'You have no such machine.' });

    // Nor can their bridge speak for this one.
    void machine.command(allow(request));
    await theirs.ack(await bridge.command());
    await theirs.tell('approval.resolved_locally', { approvalId: request.approvalId, resolution: 'denied' });
    await theirs.tell('session.updated', bridge.summary('failed'), { deviceId: bridge.id });
    expect(await theirs.wire.closed).toBe(1008);
    const after = await (await phone.reopen()).watch(bridge.id);
    expect([after.requests.length, after.sessions[0].status, after.commands[0].outcome]).toEqual([
      1,
      'waiting',
      undefined,
    ]);
  });

  test('removing a guest ends their logins and machines', async ({ phone }) => {
    const guest = await phone.invite('sibling');
    const bridge = await guest.pair();
    await bridge.connect();
    await expect.poll(() => phone.account.guests).toMatchObject([{ name: 'sibling', joined: true }]);
    await phone.ask('remove_user', { userId: guest.account.user.id });
    expect([await guest.wire.closed, await bridge.wire.closed, phone.account.guests]).toEqual([4001, 4001, []]);
    await expect(phone.ask('remove_user', { userId: phone.account.user.id })).rejects.toThrow('no such guest');
  });
});
