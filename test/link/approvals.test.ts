import { rmSync } from 'node:fs';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { begin, claude, codex } from '../hosts/hosts.ts';
import { useLinkedWorld } from './fixtures.ts';
import { restart } from './paired.ts';
import { digest, mint } from './v1.ts';

const linked = useLinkedWorld((world) => world.json('setup', 'claude', '--yes'));
afterEach(async () => {
  await linked.configure('');
  await linked.gateway.result('settings.sync_public_policy');
});

const VETO = { status: 'failed', errorCode: 'capability_unsupported' };

async function ask(provider, ...steps) {
  const session = await linked.start(provider, steps);
  return { ...session, asked: await linked.gateway.event('approval.requested', { sessionId: session.sessionId }) };
}

const nextApproval = ({ sessionId }, index) =>
  linked.gateway.until(() => linked.gateway.seen('approval.requested', { sessionId })[index]);
const resolution = async ({ approvalId }) =>
  (await linked.gateway.event('approval.resolved_locally', { approvalId })).resolution;

test('an answer must match all four fields, and is used once', async () => {
  const { world, gateway } = linked;
  const other = await ask('codex', { run: 'touch other.txt' });
  const { asked, sessionId, id } = await ask('claude', { run: 'touch matched.txt' });
  for (const [change, errorCode] of [
    [{ approvalId: mint('apr') }, 'unknown_session'],
    [{ approvalId: other.asked.approvalId }, 'invalid_payload'],
    [{ sessionId: other.sessionId }, 'invalid_payload'],
    [{ providerRequestId: other.asked.providerRequestId }, 'invalid_payload'],
    [{ previewHash: digest('$ ls') }, 'invalid_payload'],
  ]) {
    expect(await gateway.answer(asked, 'allow', change)).toMatchObject({ status: 'failed', errorCode });
  }
  await world.catchUp();
  expect(world.mirror.requests.size).toBe(2);

  const acks = await Promise.all(['deny', 'allow'].map((decision) => gateway.answer(asked, decision)));
  expect(acks).toMatchObject([{ status: 'completed' }, { status: 'failed' }]);
  expect(await resolution(asked)).toBe('denied');
  await gateway.status(sessionId, 'completed');
  expect(await gateway.answer(asked, 'allow')).toMatchObject({ status: 'failed', errorCode: 'unknown_session' });
  expect(world.find(world.home, '-name', 'matched.txt', '-o', '-name', 'other.txt')).toBe('');
  expect((await world.json('log')).entries).toContainEqual(
    expect.objectContaining({ action: 'deny', door: 'link', sessionId: id, outcome: 'done' }),
  );
});

test('a signature alone cannot allow Tier C, which keeps waiting for the machine', async () => {
  const { world, gateway } = linked;
  world.write('old/file', '');
  const { asked, id, sessionId } = await ask('claude', { run: `rm -rf ${world.project}/old` }, { run: 'rm -rf new' });
  expect(asked.hints).toMatchObject({ destructive: true, gitPush: false });
  await linked.configure('remote_tier_c_hints = ["gitPush"]\n');
  expect(await gateway.answer(asked, 'allow')).toMatchObject({ ...VETO, message: expect.stringContaining('Tier C') });
  expect([world.has('old'), gateway.seen('approval.resolved_locally', { approvalId: asked.approvalId })]).toEqual([
    true,
    [],
  ]);

  await world.json('approve', (await world.request(id)).id);
  expect(await resolution(asked)).toBe('allowed');
  expect(await gateway.answer(await nextApproval({ sessionId }, 1), 'deny')).toMatchObject({ status: 'completed' });
  expect(world.has('old')).toBe(false);
});

test('the local config lifts the veto by hint, and for nothing else in the same command', async () => {
  const { gateway } = linked;
  await linked.configure('remote_tier_c_hints = ["gitPush"]\n');
  const riders = ['rm -rf src', 'sudo true', 'flybridge approve', `echo ${'a'.repeat(2000)}`];
  const commands = ['git push', ...riders.map((rider) => `git push; ${rider}`)];
  const session = await ask('claude', ...commands.map((run) => ({ run })));
  expect(await gateway.answer(session.asked, 'allow')).toMatchObject({ status: 'completed' });
  for (const [index, rider] of riders.entries()) {
    const asked = await nextApproval(session, index + 1);
    expect([rider, await gateway.answer(asked, 'allow')]).toMatchObject([rider, VETO]);
    await gateway.answer(asked, 'deny');
  }
});

test('a preview that is cut shows both ends, says so, and cannot be allowed from afar', async () => {
  const { asked } = await ask('codex', { run: `echo first ${'😀'.repeat(1500)} > last.txt` });
  expect(asked.preview).toMatch(/echo first .*cut.* > last\.txt/s);
  expect(await linked.gateway.answer(asked, 'allow')).toMatchObject(VETO);
});

test('previews and summaries hold no secret and no absolute path', async () => {
  const { world, gateway } = linked;
  const secrets = [`ghp_${'a1B2'.repeat(9)}`, `sk-ant-api03-${'Zy9x'.repeat(10)}`, 'tr0ub4dor-horse', 'c0rrect-staple'];
  for (const secret of secrets) gateway.secrets.add(secret);
  const [github, anthropic, password, bearer] = secrets;
  const text = `${github} ${anthropic} DB_PASSWORD=${password} https://me:${password}@db.invalid 'Authorization: Bearer ${bearer}'`;
  const paths = `${world.project}/a ${world.home}/b ${world.root}/c /opt/d --out=/srv/e`;
  const { asked, sessionId } = await ask('claude', [{ say: `${text} ${paths}` }, { run: `touch ${text} ${paths}` }]);
  expect(asked.preview).toContain('DB_PASSWORD=');
  await gateway.event('session.event', { sessionId, kind: 'agent_message' });
});

test('an edit names its file and sends none of its content', async () => {
  const { world, gateway } = linked;
  gateway.secrets.add('smoked herring');
  const { asked } = await ask('claude', ...claude.edit(`${world.project}/readme.txt`, 'kipper', 'smoked herring'));
  expect(asked).toMatchObject({ actionType: 'file_change', preview: 'Edit readme.txt' });
});

test('a question is no approval', async () => {
  const { gateway } = linked;
  const { sessionId } = await linked.start('claude', [claude.question('Which colour?', ['Teal', 'Ochre'])]);
  await gateway.status(sessionId, 'waiting_for_user');
  expect((await gateway.event('session.event', { sessionId, kind: 'needs_input' })).summary).toContain('Which colour?');
  expect(gateway.seen('approval.requested', { sessionId })).toEqual([]);
});

test('a waiting approval is announced again on reconnect, unchanged', async () => {
  const { gateway } = linked;
  const { asked } = await ask('codex', { run: 'touch later.txt' });
  expect(Date.parse(asked.expiresAt)).toBeGreaterThan(Date.now() + 500_000);
  await gateway.reconnect();
  const again = () => gateway.link.frames.find(({ event }) => event?.type === 'approval.requested');
  expect((await gateway.until(again)).event.payload).toEqual(asked);
  expect(await gateway.answer(asked, 'allow')).toMatchObject({ status: 'completed' });
});

test('a shutdown ends the approvals of sessions that we started, before the socket closes', async () => {
  const { world, gateway } = linked;
  const { asked } = await ask('claude', { run: 'touch never.txt' });
  const connection = gateway.link;
  await restart(world, gateway, 'SIGTERM');
  const payloads = connection.frames.map(({ event }) => event?.payload);
  expect(payloads).toContainEqual({ approvalId: asked.approvalId, resolution: 'canceled' });
  expect(connection.closeCode).toBe(1000);
});

describe('Tier A', () => {
  test('is approved by itself only under the flag, unless the config forbids it, and is logged', async () => {
    const { world, gateway } = linked;
    const settings = world.write(claude.settingsFile, JSON.stringify({ permissions: { ask: ['Bash'] } }));
    onTestFinished(() => rmSync(settings));
    const commands = ['cat readme.txt', 'head readme.txt', 'tail readme.txt', 'touch b.txt'];
    const session = await ask('claude', ...commands.map((run) => ({ run })));
    expect((await world.request(session.id)).tier).toBe('A');

    const turnOn = () => gateway.result('settings.sync_public_policy', { smartApprovalsTierA: true });
    await linked.configure('allow_auto_approval = false\n');
    expect(await turnOn()).toMatchObject({ smartApprovalsTierA: false });
    await linked.configure('');
    await turnOn();
    await linked.configure('allow_auto_approval = false\n');
    expect(await gateway.answer(session.asked, 'deny')).toMatchObject({ status: 'completed' });
    const forbidden = await nextApproval(session, 1);
    await linked.configure('');
    expect(await gateway.answer(forbidden, 'deny')).toMatchObject({ status: 'completed' });

    await world.request(session.id, ({ preview }) => preview.includes('touch b.txt'));
    expect(session.script.heard()).toContain('A kipper');
    const allowed = (await world.json('log')).entries.filter(
      (each) => each.sessionId === session.id && each.action === 'allow',
    );
    expect(allowed).toMatchObject([{ detail: expect.stringContaining('tail readme.txt'), outcome: 'done' }]);
    expect(JSON.stringify(allowed)).toContain('Tier A');
  });
});

describe.each([claude, codex])('$agent in a terminal', (host) => {
  test('is reported, and keeps its session and approval over a crash of the daemon', async () => {
    const { world, gateway, projectId } = linked;
    const from = gateway.events.length;
    const file = `${host.agent}-terminal.txt`;
    await begin(world, host, 'terminal', world.model.script({ run: `touch ${file}` }));
    const { sessionId } = await gateway.event('approval.requested', { projectId, provider: host.agent }, from);
    await restart(world, gateway);
    const again = () => gateway.link.frames.findLast(({ event }) => event?.type === 'approval.requested');
    const asked = (await gateway.until(again)).event.payload;
    expect(asked.sessionId).toBe(sessionId);
    expect(await gateway.answer(asked, 'allow')).toMatchObject({ status: 'completed' });
    await gateway.status(sessionId, 'completed');
    expect(world.has(file)).toBe(true);
  });
});
