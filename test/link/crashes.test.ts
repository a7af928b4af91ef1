import { expect, test } from 'vitest';
import { transcriptOf } from '../hosts/started-contract.ts';
import { gate } from '../support/model.ts';
import { useLinkedWorld } from './fixtures.ts';
import { png } from './images.ts';
import { restart } from './paired.ts';
import { seeded } from './random.ts';
import { mint } from './v1.ts';

const linked = useLinkedWorld();

test('a command that a crash cuts off is reported as unknown, and never run again', async () => {
  const { world, gateway, projectId } = linked;
  const download = gate();
  const attachments = [gateway.attach(png(8), 'image/png', {}, download)];
  const script = world.model.script();
  const payload = { provider: 'claude', projectId, sessionId: mint('ses'), instruction: script.prompt, attachments };
  const envelope = gateway.envelope('agent.start_session', payload);
  const { acks } = gateway.post(envelope);
  await download.reached;
  await restart(world, gateway);

  const unknown = { errorCode: 'provider_error', message: expect.stringContaining('unknown') };
  expect(await gateway.until(() => acks[0])).toMatchObject({ status: 'failed', ...unknown });
  expect(await gateway.send(envelope)).toMatchObject({ status: 'duplicate', ...unknown });
  expect(gateway.requests.filter(({ url }) => url.startsWith('/files/'))).toHaveLength(1);
  expect(script.requests).toEqual([]);
});

test('after a crash a session is stopped under the same id, and its approval is over', async () => {
  const { world, gateway } = linked;
  const { sessionId, summary } = await linked.start('codex', [{ run: 'touch never.txt' }], { displayName: 'Kept' });
  const asked = await gateway.event('approval.requested', { sessionId });
  const { sessions } = await restart(world, gateway);
  expect(sessions).toMatchObject([{ sessionId, status: 'stopped', displayName: 'Kept', startedAt: summary.startedAt }]);
  await gateway.event('approval.resolved_locally', { approvalId: asked.approvalId, resolution: 'canceled' });
  expect(await gateway.answer(asked, 'allow')).toMatchObject({ status: 'failed', errorCode: 'unknown_session' });
  expect(world.has('never.txt')).toBe(false);
});

test('queued messages outlive a crash whose agents are slow to end', async () => {
  const { world, gateway } = linked;
  const queued = [];
  for (const provider of ['claude', 'codex']) {
    const turn = gate();
    const { sessionId, id } = await linked.start(provider, [turn], { readOnly: true });
    await turn.reached;
    await transcriptOf(world, id);
    queued.push(world.model.script());
    await linked.send(sessionId, queued.at(-1).prompt, { mode: 'queue' });
  }
  for (const { pid, command } of world.running(/--print|app-server$/)) {
    if (!command.startsWith('/bin/sh')) process.kill(pid, 'SIGSTOP');
  }
  await restart(world, gateway);
  await expect.poll(() => queued.map(({ requests }) => requests.length)).toEqual([1, 1]);
});

test('killed at seeded points, the daemon neither loses nor repeats a command that it acknowledged', async () => {
  const { world, gateway, projectId } = linked;
  const { below, pick } = seeded(9);
  const sessions = [];
  for (const provider of ['claude', 'codex']) {
    sessions.push(await linked.start(provider, [], { readOnly: true }));
    await gateway.status(sessions.at(-1).sessionId, 'completed');
    await transcriptOf(world, sessions.at(-1).id);
  }

  const sent = [];
  for (let round = 0; round < 8; round++) {
    const from = gateway.events.length;
    const batch = Array.from({ length: 4 }, () => {
      const script = world.model.script();
      const start = { provider: pick(['claude', 'codex']), projectId, sessionId: mint('ses'), readOnly: true };
      const [type, target] = below(5)
        ? ['agent.send_instruction', { sessionId: pick(sessions).sessionId, mode: 'queue' }]
        : ['agent.start_session', start];
      const envelope = gateway.envelope(type, { ...target, instruction: script.prompt });
      return { script, envelope, acks: gateway.post(envelope).acks };
    });
    sent.push(...batch);
    const point = below(12);
    await gateway.until(() => gateway.events.length >= from + point || batch.every(({ acks }) => acks.length > 0));
    await restart(world, gateway);
    for (const { envelope, acks } of batch) if (acks.length === 0) gateway.post(envelope);
    await gateway.until(() => batch.every(({ acks }) => acks.length > 0));
  }
  await expect.poll(() => world.sessions.filter(({ queued, can }) => queued.length > 0 || can.stop)).toEqual([]);

  const { entries } = await world.json('log', '--limit', '500');
  const { sessions: listed } = await gateway.result('agent.get_status');
  for (const { script, envelope, acks } of sent) {
    const [first] = acks;
    const logged = (...actions) =>
      entries.filter(({ action, detail }) => actions.includes(action) && detail.endsWith(script.prompt));
    const again = await gateway.send(envelope);
    expect([again.status, again.result, again.errorCode]).toEqual(['duplicate', first.result, first.errorCode]);
    expect(script.requests.length).toBeLessThanOrEqual(1);
    expect(logged('start', 'send').length).toBeLessThanOrEqual(1);
    if (!first.result) continue;
    expect(logged('start', 'send')).toMatchObject([{ outcome: 'done' }]);
    expect(listed.map(({ sessionId }) => sessionId)).toContain(first.result.sessionId);
    // A delivery that a later kill cut off is on record as unknown.
    if (first.result.delivered === 'queued') {
      const deliveries = logged('deliver').map(({ outcome, message }) => `${outcome}: ${message}`);
      expect(deliveries).toEqual([expect.stringMatching(/^(done|unknown)/)]);
    }
  }
  expect(sent.filter(({ acks }) => acks[0].result?.delivered === 'queued')).not.toEqual([]);
  expect(sent.filter(({ acks }) => acks[0].message?.includes('unknown'))).not.toEqual([]);
});
