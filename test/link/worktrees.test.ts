import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { begin, codex } from '../hosts/hosts.ts';
import { gate } from '../support/model.ts';
import { useLinkedWorld } from './fixtures.ts';
import { restart } from './paired.ts';
import { mint } from './v1.ts';

const linked = useLinkedWorld();
const cwdOf = ({ id }) => linked.world.mirror.sessions.get(id).cwd;
const forget = ({ id }) => linked.world.app.command({ type: 'forget', sessionId: id });

test('of simultaneous starts one gets the folder, and each other a worktree that it is told of', async () => {
  const { world, gateway, projectId } = linked;
  const started = await Promise.all(['codex', 'claude', 'codex'].map((provider) => linked.start(provider, [gate()])));
  const folders = started.map(cwdOf);
  expect([new Set(folders).size, folders.includes(world.project)]).toEqual([3, true]);
  for (const session of started.filter((each) => cwdOf(each) !== world.project)) {
    expect([session.summary.projectId, world.read(`${cwdOf(session)}/readme.txt`)]).toEqual([projectId, 'A kipper.\n']);
    const told = gateway.seen('session.event', { sessionId: session.sessionId }).map(({ summary }) => summary);
    expect(told.join()).toContain(basename(cwdOf(session)));
  }
  expect(world.exec('git', ['status', '--porcelain'])).toBe('');
});

test('a terminal that is mid-turn makes the folder busy, but not for a reader', async () => {
  const { world } = linked;
  const turn = gate();
  const { id } = await begin(world, codex, 'terminal', world.model.script(turn));
  await world.session(id, { status: 'working' });
  expect(cwdOf(await linked.start('codex', []))).not.toBe(world.project);
  expect(cwdOf(await linked.start('codex', [gate()], { readOnly: true }))).toBe(world.project);
  turn.open();
  await world.session(id, { status: 'done' });
  expect(cwdOf(await linked.start('codex', []))).toBe(world.project);
});

test('a follow-up waits while another session works in its folder', async () => {
  const { gateway, world } = linked;
  const first = await linked.start('codex', []);
  await gateway.status(first.sessionId, 'completed');
  const turn = gate();
  await linked.start('codex', [turn]);
  const next = world.model.script();
  expect((await linked.send(first.sessionId, next.prompt)).result).toMatchObject({ delivered: 'queued' });
  await turn.reached;
  expect(next.requests).toEqual([]);
  turn.open();
  await gateway.event('session.event', { sessionId: first.sessionId, kind: 'followup_delivered' });
  await expect.poll(() => next.requests).toHaveLength(1);
});

test('a worktree goes with its session only if nothing would be lost', async () => {
  const { world, gateway } = linked;
  const git = (cwd, ...args) =>
    world.exec('git', ['-C', cwd, '-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args]);
  world.write('.git/info/exclude', '*.local\n');
  const changes = {
    edited: (cwd) => world.write(`${cwd}/readme.txt`, 'Changed'),
    untracked: (cwd) => world.write(`${cwd}/new.txt`, 'New'),
    ignored: (cwd) => world.write(`${cwd}/notes.local`, 'Ignored'),
    committed: (cwd) => git(cwd, 'commit', '--allow-empty', '-qm', 'Work'),
    detached: (cwd) => git(cwd, 'checkout', '-q', '--detach') + git(cwd, 'commit', '--allow-empty', '-qm', 'Adrift'),
    untouched: () => {},
  };
  // This hides new files from a plain `git status`, and from the check in `git worktree remove`.
  git(world.project, 'config', 'status.showUntrackedFiles', 'no');
  const folders = {};
  for (const [name, change] of Object.entries(changes)) {
    const session = await world.json('run', 'codex', world.model.script().prompt, '--worktree');
    folders[name] = (await world.session(session.id, { status: 'done' })).cwd;
    change(folders[name]);
    expect(await forget(session)).toMatchObject({ status: 'done' });
  }
  await expect.poll(() => world.has(folders.untouched)).toBe(false);
  await restart(world, gateway, 'SIGTERM');
  expect(Object.keys(folders).filter((name) => !world.has(folders[name]))).toEqual(['untouched']);
});

test('a session set apart from a project that is itself a worktree stays in that project', async () => {
  const { world, gateway } = linked;
  world.exec('git', ['clone', '-q', '.', '../unregistered']);
  world.exec('git', ['-C', '../unregistered', 'worktree', 'add', '-q', '../feature']);
  const { projectId } = await world.json('project', 'add', '../feature');
  await linked.start('codex', [gate()], { projectId });
  const { sessionId, summary } = await linked.start('codex', [gate()], { projectId });
  expect(summary).toMatchObject({ projectId });
  expect(await gateway.result('agent.stop_session', { sessionId })).toEqual({ sessionId });
});

test('a busy folder that is no repository refuses a second writer', async () => {
  const { world, gateway } = linked;
  world.write('../plain/file', '');
  const { projectId } = await world.json('project', 'add', '../plain');
  await linked.start('codex', [gate()], { projectId });
  const second = { provider: 'codex', projectId, sessionId: mint('ses'), instruction: 'Go' };
  expect(await gateway.command('agent.start_session', second)).toMatchObject({
    status: 'failed',
    errorCode: 'capability_unsupported',
    message: expect.stringMatching(/git/),
  });
});
