import { describe, expect, test, vi } from 'vitest';
import { LinkRig } from '../../test/link/link-rig.ts';
import { deferred } from '../../test/support/core-rig.ts';
import { NoEvidence } from '../core/agent.ts';

const GONE = { status: 'failed', errorCode: 'unknown_session' };
const VETO = { status: 'failed', errorCode: 'capability_unsupported' };
const command = (text) => ({ kind: 'command', command: text });

async function waiting(origin = 'terminal', action = command('npm test'), fields = {}) {
  const rig = await LinkRig.connected();
  const { gateway } = rig;
  await gateway.result('settings.sync_public_policy', { approvalTimeoutSeconds: 30 });
  const host = await rig.shared('session', { origin });
  const request = host.ask('key', action, fields);
  const asked = await gateway.event('approval.requested');
  const resolutions = async () => {
    await rig.settle();
    return gateway.seen('approval.resolved_locally').map(({ resolution }) => resolution);
  };
  return { rig, gateway, host, asked, resolutions, ...request };
}

describe('the timeout', () => {
  test('denies a session that we started', async () => {
    const { rig, asked, respond, resolutions } = await waiting('started');
    expect(Date.parse(asked.expiresAt)).toBe(Date.now() + 30_000);
    await rig.pass(29);
    expect(respond).not.toHaveBeenCalled();
    await rig.pass(1);
    expect([respond.mock.calls, await resolutions()]).toEqual([[[{ decision: 'deny' }]], ['timed_out']]);
  });

  test('leaves a terminal its prompt, which only the machine can then answer, also after a restart', async () => {
    const { rig, gateway, asked, id, respond, resolutions } = await waiting();
    await rig.pass(30);
    expect(await gateway.answer(asked, 'allow')).toMatchObject(GONE);
    await rig.reopen();
    expect(await gateway.answer(asked, 'allow')).toMatchObject(GONE);
    expect(respond).not.toHaveBeenCalled();
    expect(await rig.answer(id, 'allow')).toMatchObject({ status: 'done' });
    expect(await resolutions()).toEqual(['timed_out']);
  });

  test('says that a terminal now waits at the machine', async () => {
    const { rig, gateway } = await waiting();
    await rig.pass(30);
    expect(gateway.seen('session.updated').at(-1).status).toBe('waiting_for_user');
    expect(gateway.seen('session.event', { kind: 'needs_input' })).toMatchObject([
      { summary: 'Answer this on the machine: $ npm test' },
    ]);
  });

  test('holds although the machine slept through its timer', async () => {
    const { gateway, asked } = await waiting();
    vi.setSystemTime(Date.now() + 31_000);
    expect(await gateway.answer(asked, 'allow')).toMatchObject(GONE);
  });

  test('still comes if an answer that was under way then fails', async () => {
    const { rig, gateway, asked, respond, resolutions } = await waiting('started');
    const delivery = deferred();
    respond.mockReturnValueOnce(delivery.promise);
    const ack = gateway.answer(asked, 'allow');
    await rig.settle();
    await rig.pass(40);
    delivery.reject(new Error('It would not take it.'));
    expect(await ack).toMatchObject({ status: 'failed', errorCode: 'provider_error' });
    expect([await resolutions(), respond.mock.lastCall]).toEqual([['timed_out'], [{ decision: 'deny' }]]);
  });
});

test('an answer is acked and announced only once the agent has it', async () => {
  const { rig, gateway, host, asked, respond, resolutions } = await waiting();
  const delivery = deferred();
  respond.mockReturnValueOnce(delivery.promise);
  const from = gateway.events.length;
  const ack = gateway.answer(asked, 'allow');
  await rig.settle();
  host.report({ type: 'settled', key: 'key' });
  expect([await resolutions(), gateway.seen('command.ack', {}, from)]).toEqual([[], []]);
  delivery.resolve();
  expect([(await ack).status, await resolutions()]).toEqual(['completed', ['allowed']]);
});

test('an answer that the agent does not confirm is unknown, and is not given twice', async () => {
  const { gateway, asked, respond, resolutions } = await waiting();
  respond.mockRejectedValueOnce(new NoEvidence('No word.'));
  expect(await gateway.answer(asked, 'allow')).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('unknown'),
  });
  expect(await gateway.answer(asked, 'allow')).toMatchObject(GONE);
  expect([respond.mock.calls.length, await resolutions()]).toEqual([1, ['canceled']]);
});

test.each([
  ['allow', 'allowed'],
  ['deny', 'denied'],
  [undefined, 'canceled'],
])('%s in the terminal resolves it as %s', async (inTerminal, resolution) => {
  const { host, resolutions } = await waiting();
  host.report({ type: 'settled', key: 'key', inTerminal });
  expect(await resolutions()).toEqual([resolution]);
});

test('the same request, raised again, cannot be answered as the one that ended', async () => {
  const { rig, gateway, host, asked } = await waiting();
  host.report({ type: 'settled', key: 'key' });
  const { respond } = host.ask('key', command('npm test'));
  const again = await gateway.until(() => gateway.seen('approval.requested')[1]);
  expect(await gateway.answer(asked, 'allow')).toMatchObject(GONE);
  await rig.reopen();
  expect(await gateway.answer(again, 'deny')).toMatchObject({ status: 'completed' });
  expect(respond.mock.calls).toEqual([[{ decision: 'deny' }]]);
});

test('what a restart does not find again is ended at the gateway', async () => {
  const { rig, gateway, asked, resolutions } = await waiting();
  await rig.close();
  await rig.restart();
  await rig.reopen();
  await rig.pass(10);
  expect(await resolutions()).toEqual(['canceled']);
  expect(await gateway.status(asked.sessionId, 'offline')).toMatchObject({ activeTurn: false });
});

test('a working session that a restart finds only after its hello is announced again', async () => {
  const rig = await LinkRig.connected();
  const { sessionId } = await rig.shared('late');
  await rig.settle();
  await rig.close();
  await rig.restart();
  await rig.reopen();
  const from = rig.gateway.events.length;
  const state = { cwd: rig.project, title: 'late', mode: { label: 'Asks', asks: true } };
  rig.session('late', 'working').state(undefined, state);
  await rig.settle();
  expect(rig.gateway.seen('session.updated', { sessionId }, from)).toMatchObject([{ status: 'working' }]);
});

describe('what the preview does not show cannot be allowed', () => {
  test('a grant that comes with a long command', async () => {
    const notes = ['Also asks for: write access to everything'];
    const { gateway, asked } = await waiting('started', command(`echo ${'a'.repeat(1480)}`), { notes });
    expect(asked.preview).toContain('write access');
    expect(await gateway.answer(asked, 'allow')).toMatchObject(VETO);
  });

  test('lines that pass for a private key', async () => {
    const script = ': -----BEGIN PRIVATE KEY-----\nscripts/wipe_everything';
    const { gateway, asked } = await waiting('started', command(script));
    expect(await gateway.answer(asked, 'allow')).toMatchObject(VETO);
  });
});

describe('auto-approval', () => {
  async function underFlag() {
    const rig = await LinkRig.connected();
    await rig.gateway.result('settings.sync_public_policy', { smartApprovalsTierA: true });
    const host = await rig.shared('inside');
    let count = 0;
    const allowed = async (text, asker = host) => {
      const { respond } = asker.ask(String(count++), command(text));
      await rig.clock.advance();
      return respond.mock.calls.length > 0;
    };
    return { rig, allowed };
  }

  test('takes only Tier A, only in a project, and outlasts a restart but not a new pairing', async () => {
    const { rig, allowed } = await underFlag();
    const outside = rig.session('outside');
    outside.state(undefined, { cwd: `${rig.project}-two` });
    expect([await allowed('ls'), await allowed('npm test'), await allowed('ls', outside)]).toEqual([
      true,
      false,
      false,
    ]);
    await rig.reopen();
    expect(await allowed('ls')).toBe(true);
    rig.pair();
    await rig.reopen();
    expect(await allowed('ls')).toBe(false);
  });

  test('ends when the gateway revokes the machine, also after a restart', async () => {
    const { rig, allowed } = await underFlag();
    rig.gateway.verdict = { ok: false, error: 'revoked' };
    await rig.close();
    expect(await rig.viewAfter(() => rig.open())).toMatchObject({ state: 'stopped' });
    expect(await allowed('ls')).toBe(false);
    await rig.close();
    rig.open();
    expect(await allowed('ls')).toBe(false);
  });
});

test('a plan is sent whole, and one that is too long for that cannot be allowed unread', async () => {
  const short = await waiting('started', { kind: 'plan', plan: '# Tidy up\n- Drop the old table' });
  expect(short.asked.preview).toContain('Drop the old table');
  expect(await short.gateway.answer(short.asked, 'allow')).toMatchObject({ status: 'completed' });

  const from = short.gateway.events.length;
  const long = short.host.ask('long', { kind: 'plan', plan: `# Tidy up\n${'- A step\n'.repeat(500)}` });
  expect(await short.gateway.answer(await short.gateway.event('approval.requested', {}, from), 'allow')).toMatchObject(
    VETO,
  );
  expect(long.respond).not.toHaveBeenCalled();
});
