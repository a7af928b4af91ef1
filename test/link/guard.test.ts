import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';
import { gatewayFor, link, restart } from './paired.ts';
import { seeded } from './random.ts';
import { inSeconds } from './strict-gateway.ts';
import { canonical, digest, mint, NO_COMMAND, signer } from './v1.ts';

const box = new Sandbox();
const gateway = await gatewayFor(box);
let projectId = '';
beforeAll(async () => {
  projectId = await link(box, gateway);
});
afterEach(() => expect(gateway.takeFaults()).toEqual([]));
afterAll(async () => {
  await box.close();
  gateway.close();
});

const verdict = ({ status, errorCode }) => [status, errorCode].filter(Boolean).join(' ');
const verdictOn = async (envelope) => verdict(await gateway.send(envelope));
const newProject = async () => {
  const folder = `${box.home}/${mint('folder')}`;
  box.write(`${folder}/file`, '');
  return (await box.json('project', 'add', folder)).projectId;
};

describe('the guard', () => {
  test('reports the first fault of several, in the order of the protocol', async () => {
    const used = gateway.envelope('project.list');
    await gateway.send(used);
    const faults = [
      ['invalid_payload', { version: 2 }],
      ['bad_signature', {}],
      ['wrong_device', { deviceId: mint('dev') }],
      ['expired', { expiresAt: inSeconds(-1), issuedAt: inSeconds(-2) }],
      ['replayed', { nonce: used.body.nonce }],
      ['unknown_project', {}],
    ];
    for (const [index, [code]] of faults.entries()) {
      const fields = Object.assign({}, ...faults.slice(index).map(([, each]) => each));
      const body = gateway.body('project.remove', { projectId: mint('proj') }, fields);
      expect(await verdictOn(gateway.seal(body, index < 2 ? signer('k1') : gateway.key))).toBe(`rejected ${code}`);
    }
  });

  test.each(['k2', 'constructor', '__proto__'])('knows no key called %s', async (keyId) => {
    expect(await verdictOn({ ...gateway.envelope('project.list'), keyId })).toBe('rejected bad_signature');
  });

  test("refuses another user's command", async () => {
    expect(await verdictOn(gateway.envelope('project.list', {}, { userId: mint('usr') }))).toBe(
      'rejected wrong_device',
    );
  });

  test('checks the signature over the body as it was received', async () => {
    const policy = gateway.envelope('settings.sync_public_policy', { later: [1] }, { extension: { a: 1 } });
    expect((await gateway.send(policy)).result).toEqual({ smartApprovalsTierA: false, approvalTimeoutSeconds: 600 });
    for (const change of [{ extension: 1 }, { payload: { smartApprovalsTierA: true } }]) {
      const envelope = gateway.envelope('settings.sync_public_policy');
      Object.assign(envelope.body, change);
      expect(await verdictOn(envelope)).toBe('rejected bad_signature');
    }
  });

  test.each([
    [-60, -1, 'rejected expired'],
    [180, 300, 'rejected expired'],
    [60, 300, 'completed'],
    [90, 60, 'rejected expired'],
    [-840, 50, 'completed'],
    [-910, 50, 'rejected expired'],
    [0, 899, 'completed'],
    [0, 901, 'rejected expired'],
  ])('takes a command issued at %i s that expires at %i s as %s', async (issued, expires, wanted) => {
    const times = { issuedAt: inSeconds(issued), expiresAt: inSeconds(expires) };
    expect(await verdictOn(gateway.envelope('project.list', {}, times))).toBe(wanted);
  });

  test('reads every form of time that the protocol allows, and no other', async () => {
    const judge = (expiresAt) => verdictOn(gateway.envelope('project.list', {}, { expiresAt }));
    const forms = (seconds) => {
      const [utc, east] = [inSeconds(seconds), inSeconds(seconds + 7200)].map((time) => time.slice(0, 19));
      return [`${utc}Z`, `${utc}.123456789Z`, `${utc.slice(0, 16)}Z`, `${east}+02:00`, `${east}+0200`];
    };
    for (const time of forms(300)) expect([time, await judge(time)]).toEqual([time, 'completed']);
    for (const time of forms(-300)) expect([time, await judge(time)]).toEqual([time, 'rejected expired']);
    const soon = inSeconds(300).slice(0, 19);
    for (const time of [soon, `${soon}+02`, `${soon}z`, `${soon.replace('T', 't')}Z`, '2099-02-30T00:00:00Z']) {
      expect([time, await judge(time)]).toEqual([time, 'rejected invalid_payload']);
    }
  });

  test('lets nothing that fails its signature use up an id, a nonce or a key, or reach the log', async () => {
    const body = gateway.body('project.remove', { projectId: await newProject() });
    const before = await box.json('log');
    expect(await verdictOn(gateway.seal(body, signer('k1')))).toBe('rejected bad_signature');
    expect(await box.json('log')).toEqual(before);
    expect(await verdictOn(gateway.seal(body))).toBe('completed');
    expect(await gateway.send(gateway.seal(body, signer('k1')))).not.toHaveProperty('result');
    expect(await verdictOn(gateway.seal(body))).toBe('duplicate');
  });

  test('knows no session that was never reported', async () => {
    const sessionId = mint('ses');
    const approval = { approvalId: mint('apr'), providerRequestId: 'r', previewHash: digest(''), decision: 'allow' };
    for (const [type, payload] of [
      ['agent.send_instruction', { instruction: 'Go' }],
      ['agent.stop_session', {}],
      ['agent.get_status', {}],
      ['agent.respond_to_approval', approval],
    ]) {
      expect(await verdictOn(gateway.envelope(type, { sessionId, ...payload }))).toBe('rejected unknown_session');
    }
  });
});

describe('limits', () => {
  const x = (length) => 'x'.repeat(length);
  const start = { provider: 'claude', projectId: mint('proj'), sessionId: mint('ses'), instruction: 'Go' };
  const send = { sessionId: mint('ses'), instruction: 'Go' };
  const answer = {
    ...send,
    approvalId: mint('apr'),
    providerRequestId: 'r',
    previewHash: digest(''),
    decision: 'deny',
  };
  const file = {
    attachmentId: mint('att'),
    downloadUrl: 'https://files.invalid/a',
    sha256: digest(''),
    sizeBytes: 1,
    mimeType: 'image/png',
    expiresAt: inSeconds(600),
  };
  const files = (count) => Array.from({ length: count }, () => file);
  const inPayload = (type, payload) => (name, value) => gateway.envelope(type, { ...payload, [name]: value });
  const inStart = inPayload('agent.start_session', start);
  const inSend = inPayload('agent.send_instruction', send);
  const inAnswer = inPayload('agent.respond_to_approval', answer);
  const inPolicy = inPayload('settings.sync_public_policy', {});
  const inFile = (name, value) => inSend('attachments', [{ ...file, [name]: value }]);
  const inBody = (name, value) => gateway.envelope('project.list', {}, { [name]: value });
  const inEnvelope = (name, value) => ({ ...gateway.envelope('project.list'), [name]: value });

  test.each([
    ['keyId', inEnvelope, ['k', x(32)], ['', x(33), null]],
    ['signature', inEnvelope, ['x'], ['', undefined]],
    ['nonce', inBody, [x(16), x(128)], [x(15), x(129)]],
    ['idempotencyKey', inBody, [x(8), x(128)], [x(7), x(129)]],
    ['type', inBody, ['device.probe'], ['device.reboot', 'constructor', undefined]],
    ['payload', inBody, [{}], [undefined, null, [], 'text']],
    ['userId', inBody, [mint('usr')], [mint('dev'), `usr_${'A'.repeat(32)}`, `${mint('usr')}\n`]],
    ['provider', inStart, ['claude', 'codex'], ['gemini', undefined]],
    ['projectId', inStart, [mint('proj')], ['/', '..', mint('ses')]],
    ['instruction', inStart, ['x', x(8000), '😀'.repeat(4000)], ['', x(8001), '😀'.repeat(4001)]],
    ['instruction', inSend, ['x', x(8000)], ['', x(8001)]],
    ['displayName', inStart, [x(120), undefined], [x(121), null]],
    ['readOnly', inStart, [true, undefined], ['true', null]],
    ['attachments', inStart, [files(4), undefined], [files(5), null]],
    ['attachments', inSend, [files(4)], [files(5), {}]],
    ['mode', inSend, ['auto', 'steer', 'queue', undefined], ['now', null]],
    ['sizeBytes', inFile, [1, 52_428_800], [0, 52_428_801, 1.5, '1']],
    ['mimeType', inFile, ['image/jpeg', 'image/heic', 'image/webp'], ['image/gif', 'image/svg+xml']],
    ['sha256', inFile, [digest('a')], [digest('a').toUpperCase(), 'ab']],
    ['downloadUrl', inFile, ['https://files.invalid'], ['files']],
    ['providerRequestId', inAnswer, ['x', x(200)], ['', x(201)]],
    ['decision', inAnswer, ['allow', 'deny'], ['allow_session', true, undefined]],
    ['approvalTimeoutSeconds', inPolicy, [30, 3600], [29, 3601, 30.5, null]],
    ['smartApprovalsTierA', inPolicy, [false], [1, 'false']],
  ])('%s (%#)', async (name, make, valid, invalid) => {
    for (const value of valid) expect((await gateway.send(make(name, value))).errorCode).not.toBe('invalid_payload');
    for (const value of invalid) expect(await verdictOn(make(name, value))).toBe('rejected invalid_payload');
  });

  test('an envelope with no usable id is acked under the id of zeros', async () => {
    for (const envelope of [undefined, null, 7, {}, { body: { commandId: 'cmd_1' } }]) {
      expect(await gateway.send(envelope)).toMatchObject({ commandId: NO_COMMAND, errorCode: 'invalid_payload' });
      expect(gateway.events.findLast(({ type }) => type === 'command.ack')).not.toHaveProperty('inReplyTo');
    }
  });
});

describe('repeats', () => {
  test('get the first result under the first id, whether resent or reissued, also after kill -9', async () => {
    const payload = { projectId: await newProject() };
    const first = gateway.envelope('project.remove', payload);
    const { commandId, idempotencyKey } = first.body;
    expect(await gateway.send(first)).toEqual({ commandId, status: 'completed', result: payload });
    for (const crash of [false, true]) {
      if (crash) await restart(box, gateway);
      for (const again of [first, gateway.envelope('project.remove', payload, { idempotencyKey })]) {
        expect(await gateway.send(again)).toEqual({ commandId, status: 'duplicate', result: payload });
      }
      for (const name of ['nonce', 'commandId']) {
        const reused = gateway.envelope('project.list', {}, { [name]: first.body[name] });
        expect(await verdictOn(reused)).toBe('rejected replayed');
      }
    }
    expect(gateway.seen('project.removed', payload)).toHaveLength(1);
  });

  test('a reissued command uses up its own nonce', async () => {
    const { idempotencyKey, nonce } = gateway.body();
    await gateway.command('project.list', {}, { idempotencyKey });
    expect(await verdictOn(gateway.envelope('project.list', {}, { idempotencyKey, nonce }))).toBe('duplicate');
    expect(await verdictOn(gateway.envelope('project.list', {}, { nonce }))).toBe('rejected replayed');
  });

  test('a key is tied to its type and payload', async () => {
    const { idempotencyKey } = gateway.body();
    const policy = (seconds) => ['settings.sync_public_policy', { approvalTimeoutSeconds: seconds }];
    const judge = ([type, payload]) => verdictOn(gateway.envelope(type, payload, { idempotencyKey }));
    expect(await judge(policy(40))).toBe('completed');
    expect(await judge(policy(50))).toBe('rejected invalid_payload');
    expect(await judge(policy(40))).toBe('duplicate');

    const other = { idempotencyKey: `${idempotencyKey}2` };
    await gateway.command('project.list', {}, other);
    expect(await verdictOn(gateway.envelope('device.probe', {}, other))).toBe('rejected invalid_payload');
  });

  test('a rejection for an unknown project uses up the nonce and leaves the key free', async () => {
    const first = gateway.envelope('project.remove', { projectId: mint('proj') });
    const { nonce, idempotencyKey } = first.body;
    expect(await verdictOn(first)).toBe('rejected unknown_project');
    expect(await verdictOn(gateway.envelope('project.list', {}, { nonce }))).toBe('rejected replayed');
    expect(await verdictOn(gateway.envelope('project.list', {}, { idempotencyKey }))).toBe('completed');
  });

  test('a failure is remembered too', async () => {
    const payload = { provider: 'codex', projectId, sessionId: mint('ses'), instruction: 'Go' };
    const start = gateway.envelope('agent.start_session', payload);
    const failure = await gateway.send(start);
    expect(failure).toMatchObject({ status: 'failed', message: expect.stringContaining('npm install') });
    expect(await gateway.send(start)).toEqual({ ...failure, status: 'duplicate' });
    expect(await verdictOn(gateway.envelope('agent.get_status', payload))).toBe('rejected unknown_session');
  });
});

describe('bad input', () => {
  const { below, pick } = seeded(20_260_824);
  const JUNK = [null, true, -0, 1e308, '', '\ud800', '/etc/passwd', 'x'.repeat(9000), [], [[]], {}, { length: 1 }];

  function damage(value) {
    if (typeof value !== 'object' || value === null || below(5) === 0) return pick(JUNK);
    const name = pick([...Object.keys(value), '__proto__', 'toJSON', 'toString']);
    const changed = below(6) === 0 ? undefined : damage(Object.hasOwn(value, name) ? value[name] : 0);
    return Object.fromEntries([...Object.entries(value), [name, changed]]);
  }

  test('a seeded run of damaged commands gets one ack each, and changes nothing', async () => {
    const before = await box.json('log');
    const { socket } = gateway.link;
    const payload = { provider: 'claude', projectId, sessionId: mint('ses'), instruction: 'Go', attachments: [] };
    const records = [];
    for (let round = 0; round < 1500; round++) {
      const whole = gateway.envelope(pick(['agent.start_session', 'project.remove']), payload);
      const envelope = damage(whole);
      const intact = ({ keyId, signature, body }) => canonical({ keyId, signature, body });
      if (intact(envelope ?? {}) === intact(whole)) continue;
      records.push(gateway.post(envelope));
      // An object that is cut short is no JSON, and is owed nothing.
      const text = JSON.stringify({ kind: 'command', envelope: whole });
      socket.send(
        pick([text.slice(0, below(text.length)), JSON.stringify(pick(JUNK)), Buffer.from([below(256), 255])]),
      );
      socket.send(JSON.stringify({ kind: pick(['auth.result', 'auth.challenge', 'event', ...JUNK]), ok: pick(JUNK) }));
    }
    await gateway.until(() => records.every(({ acks, count }) => acks.length === count));
    expect(new Set(records.flatMap(({ acks }) => acks.map(verdict)))).toEqual(
      new Set(['rejected invalid_payload', 'rejected bad_signature']),
    );
    expect((await gateway.result('project.list')).projects).toContainEqual(expect.objectContaining({ projectId }));
    expect(gateway.link.socket).toBe(socket);
    expect(await box.json('log')).toEqual(before);
  });

  test('a body nested 100,000 deep is rejected', async () => {
    const envelope = gateway.envelope('project.list', { deep: 'HERE' });
    const text = JSON.stringify({ kind: 'command', envelope }).replace('"HERE"', '['.repeat(1e5) + ']'.repeat(1e5));
    expect(await gateway.send(envelope, text)).toMatchObject({ status: 'rejected' });
  });

  test('a frame of 256 KiB is read, and a larger one ends the socket and not the daemon', async () => {
    const padded = (envelope, bytes) => JSON.stringify({ kind: 'command', envelope }).padEnd(bytes);
    const fitting = gateway.envelope('project.list');
    expect(await gateway.send(fitting, padded(fitting, 262_144))).toMatchObject({ status: 'completed' });

    const count = gateway.connections.length;
    const large = gateway.envelope('project.list');
    gateway.link.socket.send(padded(large, 262_145));
    await gateway.hello(count);
    expect(await verdictOn(large)).toBe('completed');
  });
});
