import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { begin, claude } from '../hosts/hosts.ts';
import { publisher } from '../support/daemon-test.ts';
import { useLinkedWorld } from './fixtures.ts';
import { restart } from './paired.ts';
import { mint } from './v1.ts';

const linked = useLinkedWorld((world) => world.json('setup', 'claude', '--yes'));

function folder(path) {
  const full = `${linked.world.home}/${path}`;
  mkdirSync(full, { recursive: true });
  return full;
}

/** Runs a turn there from the command line, and gives what the gateway and the machine each know of it. */
async function runIn(cwd, ...steps) {
  const { world, gateway } = linked;
  const { prompt } = world.model.script(...steps);
  const { id } = JSON.parse((await world.flybridge(['--json', 'run', 'codex', prompt], { cwd })).stdout);
  await (steps.length > 0 ? world.request(id) : world.session(id, { status: 'done' }));
  const { sessions } = await gateway.result('agent.get_status');
  const local = (await world.json('status')).sessions.find((session) => session.id === id);
  return { id, prompt, local, remote: sessions.find((session) => JSON.stringify(session).includes(prompt)) };
}

test('add, list and remove tell the gateway, which learns no path or credential', async () => {
  const { world, gateway } = linked;
  const root = folder('n'.repeat(100));
  world.exec('git', ['init', '-q', '-b', 'trunk', root]);
  world.exec('git', ['-C', root, 'remote', 'add', 'origin', 'https://me:s3cret@forge.invalid/team/repo.git']);
  gateway.secrets.add('s3cret');
  const { root: shown, ...summary } = await world.json('project', 'add', root);
  const { projectId } = summary;
  expect([shown, await gateway.event('project.registered', { projectId })]).toEqual([root, summary]);
  expect((await gateway.result('project.list')).projects).toContainEqual(summary);
  expect(JSON.stringify(await world.json('project', 'list'))).toContain(projectId);

  await world.json('project', 'remove', root);
  await gateway.event('project.removed', { projectId });
  expect(await gateway.command('project.remove', { projectId })).toMatchObject({ errorCode: 'unknown_project' });
  expect(world.has(`${root}/.git`)).toBe(true);
});

test('the home folder, what holds it and what is no folder are refused, however they are spelled', async () => {
  const { world } = linked;
  symlinkSync(world.home, `${world.root}/tmp/home-link`);
  for (const path of [
    '/',
    world.home,
    '..',
    `${world.home}/.`,
    world.root,
    `${world.root}/tmp/home-link`,
    'readme.txt',
    'none',
  ]) {
    expect([path, (await world.flybridge(['project', 'add', path])).code]).toEqual([path, 1]);
  }
  expect((await world.json('status')).projects).toHaveLength(1);
});

test('one folder is one project under any name', async () => {
  const { world, projectId } = linked;
  symlinkSync(world.project, `${world.home}/alias`);
  for (const path of ['../alias', '../project/'])
    expect(await world.json('project', 'add', path)).toMatchObject({ projectId });
});

test('sessions in its folders and worktrees are reported, and those beside it or behind a link are not', async () => {
  const { world, gateway, projectId } = linked;
  world.exec('git', ['worktree', 'add', '-q', '../elsewhere']);
  symlinkSync(folder('private'), `${world.project}/door`);
  // It claims to be a worktree, and the repository knows nothing of it.
  world.write('../pretender/.git', world.read('../elsewhere/.git'));
  for (const cwd of [folder('project/sub'), folder('elsewhere')]) {
    expect(await runIn(cwd)).toMatchObject({ local: { projectId }, remote: { projectId } });
  }
  for (const cwd of [folder('project-two'), `${world.project}/door`, folder('pretender')]) {
    const { prompt, local, remote } = await runIn(cwd);
    gateway.secrets.add(prompt);
    expect([cwd, local.projectId, remote]).toEqual([cwd, undefined, undefined]);
  }
});

test('a session is reachable only while its project is registered', async () => {
  const { world, gateway } = linked;
  const root = folder('later');
  const { id, remote } = await runIn(root, { run: 'touch never.txt' });
  expect(remote).toBeUndefined();
  const { projectId } = await world.json('project', 'add', root);
  const asked = await gateway.event('approval.requested', { projectId });

  const from = gateway.events.length;
  await gateway.result('project.remove', { projectId });
  expect(gateway.seen('project.removed', { projectId }, from)).toHaveLength(1);
  await gateway.event('approval.resolved_locally', { approvalId: asked.approvalId, resolution: 'canceled' });
  const refusal = { status: 'rejected', errorCode: 'unknown_session' };
  expect(await gateway.answer(asked, 'allow')).toMatchObject(refusal);
  expect(await linked.send(asked.sessionId, 'Go on')).toMatchObject(refusal);
  expect(await gateway.command('agent.stop_session', { sessionId: asked.sessionId })).toMatchObject(refusal);
  await world.catchUp();
  expect(world.requestsOf(id)).toHaveLength(1);

  await world.json('project', 'add', root);
  const again = await gateway.event('approval.requested', {}, from);
  expect(await gateway.answer(again, 'deny')).toMatchObject({ status: 'completed' });
});

test('a project whose folder has gone, or become a link, starts nothing', async () => {
  const { world, gateway } = linked;
  const root = folder('moving');
  const { projectId } = await world.json('project', 'add', root);
  const start = () =>
    gateway.command('agent.start_session', { provider: 'codex', projectId, sessionId: mint('ses'), instruction: 'Go' });
  renameSync(root, `${root}-moved`);
  expect(await start()).toMatchObject({ status: 'failed', errorCode: 'unknown_project' });
  symlinkSync(world.home, root);
  expect(await start()).toMatchObject({ status: 'failed', errorCode: 'unknown_project' });
  await world.json('project', 'remove', projectId);
});

test("other agents' sessions are not reported, whatever they call themselves", async () => {
  const { world, gateway } = linked;
  gateway.secrets.add('Not for v1');
  const fields = { title: 'Not for v1', cwd: world.project, app: 'Claude Code' };
  const adapter = await publisher(world, 'gemini', {}, ['claude:pretender', 'awaiting_approval', fields]);
  expect(JSON.stringify(await gateway.result('device.probe'))).not.toContain('Not for v1');
  adapter.socket.destroy();
});

describe('a session that does not ask', () => {
  test('takes no instruction from afar without the opt-in, and can always be stopped', async () => {
    const { world, gateway } = linked;
    const from = gateway.events.length;
    const host = { ...claude, command: 'codex --dangerously-bypass-approvals-and-sandbox' };
    const { id } = await begin(world, host, 'terminal', world.model.script());
    expect((await world.session(id, { status: 'done' })).mode.asks).toBe(false);
    const { sessionId } = await gateway.event('session.updated', { status: 'completed' }, from);
    const next = world.model.script();
    expect(await linked.send(sessionId, next.prompt)).toMatchObject({
      status: 'failed',
      errorCode: 'capability_unsupported',
      message: expect.stringContaining('remote_instruct_unasking'),
    });
    await gateway.result('agent.stop_session', { sessionId });

    await linked.configure('remote_instruct_unasking = true\n');
    expect(await linked.send(sessionId, next.prompt)).toMatchObject({ status: 'completed' });
    await expect.poll(() => next.requests).toHaveLength(1);
    await linked.configure('');
  });

  test('is one that plans in a Claude Code terminal, where plan mode need not ask', async () => {
    const { world, gateway } = linked;
    const from = gateway.events.length;
    world.write(claude.settingsFile, '{"skipDangerousModePermissionPrompt":true}');
    // Without the variable, Claude Code refuses this mode to root.
    const host = { ...claude, command: 'env IS_SANDBOX=1 claude --dangerously-skip-permissions' };
    const script = world.model.script({ tool: 'EnterPlanMode', input: {} }, { run: 'touch unasked.txt' });
    const { id } = await begin(world, host, 'terminal', script);
    expect([(await world.session(id, { status: 'done' })).mode.label, world.has('unasked.txt')]).toEqual([
      'Plan',
      true,
    ]);
    const { sessionId } = await gateway.event('session.updated', { provider: 'claude' }, from);
    expect(await linked.send(sessionId, 'Go on')).toMatchObject({ errorCode: 'capability_unsupported' });
  });
});

test('projects can be changed while no daemon runs', async () => {
  const { world, gateway } = linked;
  await world.stopDaemon();
  const { projectId } = await world.json('project', 'add', folder('offline'));
  await world.startDaemon();
  expect((await restart(world, gateway)).projects).toContainEqual(expect.objectContaining({ projectId }));
});
