import { expect } from 'vitest';
import { device } from '../../src/protocol/device.ts';
import { limits } from '../../src/protocol/limits.ts';
import { newId } from '../../src/system/ed25519.ts';
import { iso } from './support/plain-bridge.ts';
import { onBothDatabases } from './support/site.ts';

/** What a page that is opened now would show. */
const look = async (phone, bridge) => (await phone.reopen()).watch(bridge.id);

onBothDatabases((test) => {
  test('after any gap the phone catches up in full, with requests raised meanwhile', async ({
    site,
    phone,
    bridge,
  }) => {
    await phone.wire.close();
    await bridge.ask('$ first');
    await site.restart();
    await bridge.connect();
    await bridge.ask('$ second');
    await bridge.tell('session.event', bridge.said('nul \0 and half a pair \ud83d'), { eventId: 'odd \0 \ud83d id' });
    const machine = await look(phone, bridge);
    expect(machine.requests.map(({ detail }) => detail)).toEqual(['first', 'second']);
    expect(machine.sessions).toMatchObject([
      { status: 'waiting', lastMessage: 'nul \0 and half a pair \ud83d', workspace: { name: 'shop' } },
    ]);
    expect(machine.view).toMatchObject({ projects: [{ name: 'shop' }], hosts: [{ id: 'codex', startable: true }] });
  });

  test('a dead link is noticed, shown, and mended when the machine returns', async ({
    site,
    phone,
    bridge,
    machine,
  }) => {
    await bridge.ask();
    const silentFrom = Date.now();
    await site.pass(device.silenceMs - 10_000, phone);
    expect(await bridge.wire.take(({ kind }) => kind === 'ping')).toBeDefined();
    await site.pass(11_000, phone);
    await expect.poll(() => phone.account.machines[0].online).toBe(false);
    expect(phone.account.machines[0].since).toBeLessThanOrEqual(silentFrom);
    await expect.poll(() => machine.requests[0].can).toMatchObject({ allow: false, deny: false });
    expect(machine.sessions).toMatchObject([{ can: { send: false, stop: false }, limitation: /offline/ }]);

    await bridge.connect();
    await expect.poll(() => [phone.account.machines[0].online, machine.requests[0].can.allow]).toEqual([true, true]);
  });

  test('an event that is replayed a hundred times has its effects once', async ({ phone, bridge, machine }) => {
    const event = bridge.event('session.event', bridge.said('once'));
    for (let count = 0; count < 100; count++) {
      bridge.wire.send(event);
      if (count % 25 === 0) await bridge.wire.handled();
    }
    await bridge.ask();
    await expect.poll(() => machine.requests.length).toBe(1);
    expect(await machine.fetch({ type: 'activity', sessionId: bridge.sessionId })).toHaveLength(1);
    expect(phone.wire.frames.filter(({ message }) => message?.type === 'changes')).toHaveLength(2);
  });

  test('an event that comes late undoes nothing', async ({ site, phone, bridge }) => {
    await site.pass(10_000);
    const earlier = iso(-5000);
    const [answered, outlived] = [bridge.approval(), bridge.approval()];
    await bridge.tell('approval.resolved_locally', { approvalId: answered.approvalId, resolution: 'denied' });
    await bridge.update('completed');
    await bridge.tell('project.removed', bridge.project);
    await bridge.tell('approval.requested', answered);
    await bridge.tell('approval.requested', outlived, { at: earlier });
    await bridge.update('working', { updatedAt: earlier });
    await bridge.tell('project.registered', bridge.project, { at: earlier });
    await bridge.hello({ sessions: [bridge.summary('working', { updatedAt: earlier })] }, earlier);
    const machine = await look(phone, bridge);
    expect([machine.sessions[0].status, machine.requests, machine.view.projects]).toEqual(['done', [], []]);
  });

  test('every spelling of a time is taken', async ({ bridge, machine }) => {
    const times = ['2001-01-01T02:00+0200', '2001-01-01T02:00:00.000123456+02:00', '2001-01-01T00:00Z'];
    for (const updatedAt of times) {
      await bridge.update('idle', { sessionId: newId('ses'), updatedAt });
    }
    await expect
      .poll(() => machine.sessions.filter(({ updatedAt }) => updatedAt === Date.UTC(2001, 0)))
      .toHaveLength(3);
  });

  test('a time from the future does not freeze a session', async ({ bridge, machine }) => {
    await bridge.update('working', { updatedAt: iso(limits.historyMs) });
    await bridge.update('failed');
    await expect.poll(() => machine.sessions[0].status).toBe('error');
  });

  test('a session that a restarted bridge has lost stops working, and its request goes', async ({
    site,
    phone,
    bridge,
  }) => {
    const finished = bridge.summary('completed', { sessionId: newId('ses') });
    await bridge.tell('session.updated', finished);
    await bridge.ask();
    await site.pass(1000);
    await bridge.connect([]);
    const machine = await look(phone, bridge);
    expect([machine.sessions.map(({ status }) => status).sort(), machine.requests]).toEqual([['done', 'idle'], []]);
  });

  test('a request ends with its answer elsewhere, its turn or its time', async ({ site, phone, bridge, machine }) => {
    const { approvalId } = await bridge.ask('$ answered');
    await bridge.ask('$ brief', { expiresAt: iso(30_000) });
    await bridge.ask('$ patient');
    await bridge.tell('approval.resolved_locally', { approvalId, resolution: 'allowed' });
    await site.pass(30_000, phone, bridge);
    await expect.poll(() => machine.requests.map(({ detail }) => detail)).toEqual(['patient']);
    await bridge.update('stopped');
    await expect.poll(() => [machine.requests, machine.sessions[0].status]).toEqual([[], 'stopped']);
  });

  test('tiers come from hints and cuts, and none is A', async ({ phone, bridge }) => {
    const outside = { hints: { touchesOutsideProject: true } };
    const cases = [
      ['B', '$ ls\u202e'],
      ['B', '$ npm i', { hints: { packageInstall: true, networkAccess: true } }],
      ['B', '$ cat ../notes', outside],
      ['C', 'Edit ../notes', { ...outside, actionType: 'file_change' }],
      ...['destructive', 'secretsTouch', 'productionHint', 'gitPush'].map((hint) => [
        'C',
        hint,
        { hints: { [hint]: true } },
      ]),
      ['C', '$ a\n[… cut: 9000 characters in all …]\nb'],
      ['C', `${'x'.repeat(device.previewChars - 1)}…`],
    ];
    const ids = [];
    for (const [, preview, fields] of cases) ids.push((await bridge.ask(preview, fields)).id);
    const { requests } = await look(phone, bridge);
    const shown = ids.map((id) => requests.find((request) => request.id === id));
    expect(shown.map(({ tier }) => tier)).toEqual(cases.map(([tier]) => tier));
    expect(shown[0].preview).toBe('$ ls⟨U+202E⟩');
  });

  test('a finished turn is in the inbox until seen, and an old one in a hello never is', async ({
    site,
    bridge,
    machine,
  }) => {
    const { sessionId } = bridge;
    const session = () => machine.sessions.find(({ id }) => id === sessionId);
    await bridge.connect([
      bridge.summary('completed', { endedAt: iso() }),
      bridge.summary('completed', { sessionId: newId('ses') }),
    ]);
    await expect.poll(() => machine.sessions.filter(({ unseen }) => unseen).map(({ id }) => id)).toEqual([sessionId]);
    const { statusSince } = session();
    await machine.command({ type: 'seen', sessionId, statusSince });
    expect(session().unseen).toBe(false);

    await site.pass(1000);
    await bridge.update('completed', { endedAt: iso() });
    await machine.command({ type: 'seen', sessionId, statusSince });
    expect(session().unseen).toBe(true);
    await machine.command({ type: 'forget', sessionId });
    expect(session()).toBeUndefined();
  });

  test('a forgotten session returns with news, and not with a hello', async ({ site, phone, bridge, machine }) => {
    const finished = bridge.summary('completed');
    await bridge.tell('session.updated', finished);
    await site.pass(1000);
    await machine.command({ type: 'forget', sessionId: bridge.sessionId });
    await bridge.connect([finished]);
    expect((await look(phone, bridge)).sessions).toEqual([]);
    await site.pass(1000);
    await bridge.connect([bridge.summary('completed')]);
    expect((await look(phone, bridge)).sessions).toHaveLength(1);
  });

  test('sessions and their activity are bounded', async ({ site, phone, bridge }) => {
    const { sessionId } = bridge;
    for (let count = 1; count <= 500; count++)
      bridge.wire.send(bridge.event('session.event', bridge.said(`line ${count}`)));
    await bridge.wire.handled();
    const activity = await phone.client(bridge.id).fetch({ type: 'activity', sessionId });
    expect([activity.length, activity.at(-1)]).toMatchObject([
      limits.activityEntries,
      { number: 500, text: 'line 500' },
    ]);

    await site.pass(1000);
    for (let count = 0; count < limits.machineSessions; count++)
      bridge.wire.send(bridge.event('session.updated', bridge.summary('idle', { sessionId: newId('ses') })));
    await bridge.wire.handled();
    expect((await look(phone, bridge)).sessions).toHaveLength(limits.machineSessions);
    expect(await site.query('select number from activity')).toEqual([]);
  });

  test('old events, commands, photos and sessions are pruned', async ({ site, bridge, machine }) => {
    await bridge.ask();
    const images = [{ mediaType: 'image/png', base64: 'AAAA' }];
    void machine.command({ type: 'send', sessionId: bridge.sessionId, text: 'look', images });
    await bridge.command();
    await bridge.tell('session.event', bridge.said('old'));
    await site.pass(limits.eventMemoryMs);
    await site.pass(limits.historyMs + 1000);
    await site.pass(limits.eventMemoryMs + 1000);
    for (const table of [
      'seen_events',
      'commands',
      'attachments',
      'activity',
      'sessions',
      'approvals',
      'pairings',
      'notices',
    ])
      expect(await site.query(`select * from ${table}`), table).toEqual([]);
  });
});
