import { randomBytes, randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { device } from '../../src/protocol/device.ts';
import { limits } from '../../src/protocol/limits.ts';
import { sha256 } from '../../src/system/hash.ts';
import { allow, send } from './support/phone.ts';
import { onBothDatabases } from './support/site.ts';

const failure = (words) => ({ status: 'failed', message: expect.stringContaining(words) });

const activityOf = (machine, { sessionId }) => machine.fetch({ type: 'activity', sessionId });

onBothDatabases((test) => {
  test("an answer shows as sent, and as taken only on the machine's ack", async ({ bridge, machine }) => {
    const request = await bridge.ask();
    const outcome = machine.command(allow(request));
    const command = await bridge.command();
    const { approvalId, sessionId, providerRequestId, previewHash } = request;
    expect(command.payload).toEqual({ approvalId, sessionId, providerRequestId, previewHash, decision: 'allow' });
    await bridge.ack(command, { status: 'accepted' });
    expect(await machine.command({ ...allow(request), answer: { decision: 'deny' } })).toEqual(
      failure('already on its way'),
    );
    expect([machine.requests.length, machine.commands.map(({ outcome }) => outcome)]).toEqual([1, [undefined]]);

    await bridge.ack(command);
    expect(await outcome).toEqual({ status: 'done', message: 'Allowed.' });
    expect([machine.requests, machine.commands[0].outcome.status]).toEqual([[], 'done']);
    expect(await machine.command(allow(request))).toEqual(failure('no longer waits'));
    expect(await machine.fetch({ type: 'log' })).toMatchObject([
      { action: 'allow', who: 'Test phone', outcome: 'done' },
    ]);
  });

  test('an allow reaches only the preview that was shown, whole and true to its hash', async ({ bridge, machine }) => {
    const shown = await bridge.ask('$ ls');
    await bridge.ask('$ rm -r .', { approvalId: shown.approvalId });
    expect(await machine.command(allow(shown))).toEqual(failure('has changed'));
    expect(await machine.command(allow({ id: shown.approvalId }))).toEqual(failure('has changed'));
    expect(await machine.command(allow(await bridge.ask('$ ls', { previewHash: sha256('$ rm -r .') })))).toEqual(
      failure('hash'),
    );
    const cut = await bridge.ask('$ a\n[… cut: 9000 characters in all …]\nb');
    expect(await machine.command(allow(cut))).toEqual(failure('only at the machine'));
    const standing = { ...allow(await bridge.ask()), answer: { decision: 'allow_session' } };
    expect(await machine.command(standing)).toEqual(failure('allowed once'));
    expect(bridge.envelopes).toEqual([]);
  });

  test('no approval is delivered late', async ({ site, phone, bridge, machine }) => {
    const request = await bridge.ask();
    phone.delayMs = limits.answerLifeMs;
    expect(await machine.command(allow(request))).toEqual(failure('too long'));
    phone.delayMs = 0;

    const outcome = machine.command(allow(request));
    const { issuedAt, expiresAt } = await bridge.command();
    expect(Date.parse(expiresAt) - Date.parse(issuedAt)).toBeLessThanOrEqual(limits.answerLifeMs);
    await bridge.wire.close();
    await site.pass(limits.answerLifeMs, phone);
    expect(await outcome).toMatchObject({ status: 'unknown' });
    expect(await machine.command(allow(request))).toEqual(failure('offline'));
    await bridge.connect();
    expect(bridge.envelopes).toHaveLength(1);
  });

  test('the same envelope is sent until it is acknowledged or expires', async ({ site, phone, bridge, machine }) => {
    const outcome = machine.command(send(bridge));
    const command = await bridge.command();
    await site.pass(device.resendMs, phone, bridge);
    await bridge.command();
    // What some bridges answer while the first copy is still running.
    await bridge.ack(command, { status: 'rejected', errorCode: 'replayed' });
    await bridge.connect();
    await bridge.command();
    expect(new Set(bridge.envelopes.map((envelope) => JSON.stringify(envelope))).size).toBe(1);

    await site.pass(limits.commandLifeMs, phone, bridge);
    expect(await outcome).toMatchObject({ status: 'unknown' });
    await bridge.connect();
    expect(bridge.wire.frames.filter(({ kind }) => kind === 'command')).toEqual([]);
    await bridge.ack(command, { status: 'duplicate' });
    await expect.poll(() => machine.commands[0].outcome.status).toBe('done');
  });

  test.for([
    [{ status: 'failed', errorCode: 'provider_error', message: 'No credit.' }, failure('No credit.')],
    [{ status: 'rejected', errorCode: 'expired' }, failure('clock')],
    [{ status: 'duplicate', errorCode: 'unknown_session' }, failure('no longer knows')],
    [{ status: 'failed', errorCode: 'constructor' }, failure('refused')],
    [
      { status: 'failed', message: 'The outcome is unknown.' },
      { status: 'unknown', message: 'The outcome is unknown.' },
    ],
  ])('the ack %j is no success', async ([ack, expected], { bridge, machine }) => {
    const outcome = machine.command(send(bridge));
    await bridge.ack(await bridge.command(), ack);
    expect(await outcome).toEqual(expected);
  });

  test('a refused allow leaves the request, unless the machine has lost it', async ({ bridge, machine }) => {
    const request = await bridge.ask();
    for (const [errorCode, left] of [
      ['capability_unsupported', 1],
      ['unknown_approval', 0],
    ]) {
      const outcome = machine.command(allow(request));
      await bridge.ack(await bridge.command(), { status: 'failed', errorCode });
      expect([(await outcome).status, machine.requests.length]).toEqual(['failed', left]);
    }
    // As a bridge does that has restarted, and found its terminal again.
    await bridge.tell('approval.requested', request);
    await expect.poll(() => machine.requests.length).toBe(1);
  });

  test('a command outlives a reload and a restart, and its key acts once', async ({ site, phone, bridge, machine }) => {
    const key = randomUUID();
    void machine.command(send(bridge, 'typed once'), key);
    const command = await bridge.command();
    await Promise.all([bridge.wire.close(), phone.wire.close()]);
    await site.restart();

    const reloaded = await (await phone.reopen()).watch(bridge.id);
    expect(reloaded.commands).toEqual([expect.objectContaining({ key, detail: 'typed once' })]);
    const outcome = reloaded.command(send(bridge, 'typed once'), key);
    await bridge.connect();
    expect(await bridge.command()).toEqual(command);
    await bridge.ack(command, { result: { delivered: 'steered' } });
    expect(await outcome).toMatchObject({ status: 'done', delivered: 'steered' });
    expect(await reloaded.command(send(bridge, 'typed once'), key)).toEqual(await outcome);
    expect(await reloaded.command(send(bridge, 'other words'), key)).toEqual(failure('key'));
    expect(bridge.envelopes).toHaveLength(2);
  });

  test('a queued message does not vanish on reload, and leaves when delivered', async ({ phone, bridge, machine }) => {
    void machine.command(send(bridge, 'then deploy', { mode: 'queue' }));
    await bridge.ack(await bridge.command(), { result: { delivered: 'queued' } });
    const reloaded = await (await phone.reopen()).watch(bridge.id);
    expect(reloaded.sessions[0].queued).toMatchObject([{ text: 'then deploy' }]);
    expect(await activityOf(machine, bridge)).toEqual([]);
    await bridge.tell('session.event', bridge.said('', 'followup_delivered'));
    await expect.poll(() => reloaded.sessions[0].queued).toEqual([]);
    expect(await activityOf(machine, bridge)).toMatchObject([{ kind: 'user', text: 'then deploy' }]);
  });

  test.for(['stopped', 'offline'])('a queue ends with a session that is %s', async (status, { bridge, machine }) => {
    void machine.command(send(bridge, 'then deploy', { mode: 'queue' }));
    await bridge.ack(await bridge.command(), { result: { delivered: 'queued' } });
    await bridge.update(status);
    await expect.poll(() => machine.sessions[0]).toMatchObject({ queued: [], can: { stop: false } });
    expect([machine.sessions[0].can.send, await activityOf(machine, bridge)]).toEqual([status === 'stopped', []]);
  });

  test('a start carries photos behind URLs that end with the command', async ({ bridge, machine }) => {
    const photo = randomBytes(limits.imageBytes);
    const images = Array(4).fill({ mediaType: 'image/jpeg', base64: photo.toString('base64') });
    const { projectId } = bridge.project;
    const outcome = machine.command({
      type: 'start',
      agent: 'codex',
      projectId,
      text: 'Fix this',
      mode: 'read_only',
      images,
    });
    const command = await bridge.command();
    const { attachments, sessionId } = command.payload;
    expect(command.payload).toMatchObject({ provider: 'codex', projectId, readOnly: true, instruction: 'Fix this' });
    expect(attachments).toMatchObject(Array(4).fill({ sha256: sha256(photo), sizeBytes: photo.length }));
    const [{ downloadUrl }] = attachments;
    expect(sha256(Buffer.from(await (await fetch(downloadUrl)).arrayBuffer()))).toBe(sha256(photo));
    expect((await fetch(downloadUrl.slice(0, -1))).status).toBe(404);

    await bridge.ack(command);
    expect(await outcome).toMatchObject({ status: 'done', sessionId });
    expect(await machine.fetch({ type: 'activity', sessionId })).toMatchObject([{ kind: 'user', text: 'Fix this' }]);
    expect((await fetch(downloadUrl)).status).toBe(404);
  });

  test('what v1 cannot carry is refused, and nothing of it is kept', async ({ site, bridge, machine }) => {
    const start = { type: 'start', agent: 'codex', projectId: bridge.project.projectId, text: 'go' };
    const images = ['image/png', 'image/gif'].map((mediaType) => ({ mediaType, base64: 'AAAA' }));
    const refusals = [
      [{ ...start, projectId: undefined, cwd: '/etc' }, 'registered'],
      [{ ...start, projectId: '__proto__' }, 'registered'],
      [{ ...start, mode: 'plan' }, 'plan mode'],
      [{ ...start, agent: 'other' }, 'that agent'],
      [{ ...start, images }, 'PNG'],
      [send(bridge, 'x'.repeat(device.instructionChars + 1)), 'at most'],
      [send({ sessionId: 'ses_\0' }), 'has ended'],
      [{ type: 'add_project', folder: '/' }, 'from afar'],
      [{ type: 'policy', autoApproveTierA: true, approvalSeconds: 5 }, 'from 30'],
      [{ type: 'nonsense' }, 'type'],
    ];
    for (const [command, words] of refusals) expect(await machine.command(command)).toEqual(failure(words));
    expect([bridge.envelopes, await site.query('select size from attachments')]).toEqual([[], []]);
  });

  test('commands keep their order, and only so many may wait', async ({ bridge, machine }) => {
    const texts = Array.from({ length: limits.pendingCommands }, (_, index) => `message ${index}`);
    for (const text of texts) void machine.command(send(bridge, text));
    expect(await machine.command(send(bridge))).toEqual(failure('earlier commands'));
    await expect.poll(() => bridge.envelopes.map(({ body }) => body.payload.instruction)).toEqual(texts);
  });

  test('the policy shown is the one that the machine stored', async ({ bridge, machine }) => {
    const policy = { type: 'policy', autoApproveTierA: true, approvalSeconds: 90 };
    expect(machine.view.plainV1).toEqual({});
    let outcome = machine.command(policy);
    const command = await bridge.command();
    await bridge.ack(command, { result: command.payload });
    await outcome;
    expect(machine.view.plainV1.policy).toEqual({ autoApproveTierA: true, approvalSeconds: 90 });

    // A later bridge has no such flag, and so finds the signature wrong.
    outcome = machine.command(policy);
    await bridge.ack(await bridge.command(), { status: 'rejected', errorCode: 'bad_signature' });
    const { body } = (await bridge.wire.take(({ kind }) => kind === 'command')).envelope;
    expect(body.payload).toEqual({ approvalTimeoutSeconds: 90 });
    await bridge.ack(body, { result: body.payload });
    expect([(await outcome).status, machine.view.plainV1.policy.autoApproveTierA]).toEqual(['done', false]);
  });

  test('a session is stopped and a project removed', async ({ bridge, machine }) => {
    bridge.onCommand = (body) => bridge.ack(body);
    const { sessionId, project } = bridge;
    await machine.command({ type: 'stop', sessionId });
    await machine.command({ type: 'remove_project', projectId: project.projectId });
    expect(bridge.envelopes.map(({ body }) => body.type)).toEqual(['agent.stop_session', 'project.remove']);
    expect(machine.view.projects).toEqual([]);
  });
});
