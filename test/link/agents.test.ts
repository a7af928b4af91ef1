// The real Claude Code and Codex, driven from a plain v1 gateway.
import { describe, expect, test } from 'vitest';
import { claude, codex } from '../hosts/hosts.ts';
import { gate } from '../support/model.ts';
import { until } from '../support/until.ts';
import { useLinkedWorld } from './fixtures.ts';
import { heic, imagesHeard, png } from './images.ts';
import { mint } from './v1.ts';

const linked = useLinkedWorld();

describe.each([claude, codex])('$agent', (host) => {
  const provider = host.agent;

  test('is started with an image, approved, steered, queued and stopped', async () => {
    const { world, gateway, projectId, send } = linked;
    const image = gateway.attach(png(64));
    const thinking = gate({ run: 'ls', unasked: true });
    const steps = [{ run: `touch ${provider}.txt` }, thinking, { say: `Made ${world.project}/${provider}.txt` }];
    const { sessionId, summary, script } = await linked.start(provider, steps, {
      attachments: [image],
      displayName: 'Tidy up',
    });
    expect(summary).toMatchObject({ sessionId, projectId, provider, displayName: 'Tidy up', activeTurn: true });
    const typesSoFar = gateway.events.flatMap(({ type, payload }) =>
      [payload.sessionId, payload.result?.sessionId].includes(sessionId) ? type : [],
    );
    expect(typesSoFar.slice(0, typesSoFar.indexOf('command.ack'))).toContain('session.updated');
    expect(gateway.seen('attachment.consumed', { attachmentId: image.attachmentId })).toMatchObject([{ ok: true }]);

    const asked = await gateway.event('approval.requested', { sessionId });
    expect(asked).toMatchObject({ projectId, provider, actionType: 'command_execution' });
    expect(asked.preview).toContain(`touch ${provider}.txt`);
    expect(imagesHeard(script)).toHaveLength(1);
    await gateway.status(sessionId, 'waiting_for_approval');
    expect(world.has(`${provider}.txt`)).toBe(false);
    const { approvalId } = asked;
    expect((await gateway.answer(asked, 'allow')).result).toEqual({ approvalId, decision: 'allow' });
    await thinking.reached;
    expect(world.has(`${provider}.txt`)).toBe(true);
    expect(await gateway.event('approval.resolved_locally', { approvalId })).toMatchObject({ resolution: 'allowed' });

    const queued = world.model.script({ run: 'touch never.txt' });
    const deliveries = [];
    for (const [text, mode] of [[queued.prompt, 'queue'], ['Mind the gap', 'steer'], ['And the step']]) {
      deliveries.push((await send(sessionId, text, { mode })).result);
    }
    expect(deliveries).toEqual([
      { sessionId, mode: 'queue', delivered: 'queued' },
      { sessionId, mode: 'steer', delivered: 'steered' },
      { sessionId, mode: 'steer', delivered: 'steered' },
    ]);
    thinking.open();
    const withdrawn = await gateway.until(() => gateway.seen('approval.requested', { sessionId })[1]);
    expect(script.heard()).toMatch(/Mind the gap.*And the step/);
    expect(script.heard()).not.toContain(queued.prompt);

    const dropped = world.model.script();
    await send(sessionId, dropped.prompt, { mode: 'queue' });
    expect(await gateway.result('agent.stop_session', { sessionId })).toEqual({ sessionId });
    expect(await gateway.status(sessionId, 'stopped')).toMatchObject({ activeTurn: false });
    await gateway.event('approval.resolved_locally', { approvalId: withdrawn.approvalId, resolution: 'canceled' });
    expect(await gateway.answer(withdrawn, 'allow')).toMatchObject({ status: 'failed', errorCode: 'unknown_session' });
    await gateway.event('session.event', { sessionId, kind: 'stopped' });
    expect([world.has('never.txt'), dropped.requests.length]).toEqual([false, 0]);

    const count = (kind) => gateway.seen('session.event', { sessionId, kind }).length;
    expect(['queued_followup', 'followup_delivered', 'completed', 'stopped'].map(count)).toEqual([2, 1, 1, 1]);
    expect(['started', 'progress'].map(count)).not.toContain(0);
    expect(gateway.seen('session.event', { sessionId, kind: 'agent_message' })).toMatchObject([
      { summary: expect.stringMatching(new RegExp(`^Made (\\./)?${provider}.txt$`)) },
    ]);
  });

  test('reports a failed turn, and is resumed with a HEIC photo', async () => {
    const { world, gateway, send } = linked;
    const { sessionId } = await linked.start(provider, [{ fail: `Unwell in ${world.home}/cache` }]);
    await gateway.status(sessionId, 'failed');
    await gateway.event('session.event', { sessionId, kind: 'failed' });

    const look = world.model.script({ say: 'x'.repeat(3000) });
    const sent = await send(sessionId, look.prompt, { attachments: [gateway.attach(heic(world), 'image/heic')] });
    expect(sent.result).toEqual({ sessionId, mode: 'queue', delivered: 'new_turn' });
    await gateway.status(sessionId, 'completed');
    expect(imagesHeard(look).map(([type]) => type)).toEqual([expect.stringMatching(/jpeg|png/)]);
    expect(await gateway.result('agent.get_status', { sessionId })).toMatchObject({
      sessions: [{ sessionId, status: 'completed' }],
    });
  });

  test('gets a 40 MB photo', async () => {
    const { gateway } = linked;
    const { sessionId, script } = await linked.start(provider, [], { attachments: [gateway.attach(png(3700))] });
    await gateway.status(sessionId, 'completed');
    expect(imagesHeard(script)).toHaveLength(1);
  });

  test('cannot write when it is started read-only', async () => {
    const { world, gateway } = linked;
    const steps = [...host.writes(world.project, 'forbidden'), host.read(`${world.project}/readme.txt`)];
    const { sessionId, script } = await linked.start(provider, steps, { readOnly: true });
    await gateway.status(sessionId, 'completed');
    expect(script.heard()).toContain('A kipper');
    expect(world.exec('ls', [])).not.toContain('forbidden');
  });
});

test('a start that is repeated during its first run waits for it, and starts one session', async () => {
  const { world, gateway, projectId } = linked;
  const bytes = png(8);
  const download = gate();
  const image = gateway.attach(bytes, 'image/png', {}, (_, response) => download().then(() => response.end(bytes)));
  const script = world.model.script();
  const payload = {
    provider: 'codex',
    projectId,
    sessionId: mint('ses'),
    instruction: script.prompt,
    attachments: [image],
  };
  const first = gateway.envelope('agent.start_session', payload);
  const { commandId, idempotencyKey } = first.body;
  const same = gateway.post(first);
  await download.reached;
  gateway.post(first);
  const reissued = gateway.post(gateway.envelope('agent.start_session', payload, { idempotencyKey }));
  expect(await gateway.command('agent.start_session', payload)).toMatchObject({ errorCode: 'invalid_payload' });
  expect([same.acks, reissued.acks]).toEqual([[], []]);

  download.open();
  await gateway.until(() => same.acks.length === 2 && reissued.acks.length === 1);
  const { result } = same.acks[0];
  expect([...same.acks, ...reissued.acks]).toEqual(
    ['completed', 'duplicate', 'duplicate'].map((status) => ({ commandId, status, result })),
  );
  await gateway.status(payload.sessionId, 'completed');
  expect(await gateway.command('agent.start_session', payload)).toMatchObject({ errorCode: 'invalid_payload' });
  await until(() => world.sessions.find(({ title }) => title === script.prompt));
  expect(script.requests).toHaveLength(1);
});

test('a probe names both agents, and only them', async () => {
  const { agents, projects } = await linked.gateway.result('device.probe');
  const capabilities = { canStartSession: true, canRelayApprovals: true, canStop: true, canAttachImages: true };
  expect(agents).toMatchObject(['claude', 'codex'].map((provider) => ({ provider, installed: true, capabilities })));
  expect(projects).toMatchObject([{ projectId: linked.projectId, displayName: 'project' }]);
});
