import { execFile } from 'node:child_process';
import { chmodSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { gate } from '../support/model.ts';
import { until } from '../support/until.ts';
import { begin, claude, useWorld } from './hosts.ts';

const context = useWorld();

test.each(['a closed terminal', 'kill -9'])('%s takes the session and its request away', async (how) => {
  const { world } = context;
  const { id, terminal } = await begin(world, claude, 'terminal', world.model.script({ run: 'touch dead.txt' }));
  const request = await world.request(id);
  if (how === 'kill -9') process.kill(terminal.pid, 'SIGKILL');
  else terminal.close();

  await world.gone(id);
  expect(
    await world.app.command({ type: 'answer', requestId: request.id, answer: { decision: 'allow' } }),
  ).toMatchObject({ status: 'failed' });
  await expect.poll(() => world.running(/prompt\.mjs/)).toEqual([]);
});

test('a hook whose prompt ends while the daemon is down does not linger', async () => {
  const { world } = context;
  const { id, terminal } = await begin(world, claude, 'terminal', world.model.script({ run: 'touch linger.txt' }));
  await world.request(id);
  await world.stopDaemon('SIGKILL');
  await terminal.answer(claude.dialog, 'Enter');
  await expect.poll(() => world.running(/prompt\.mjs/)).toEqual([]);
  await world.startDaemon();
});

test('/clear ends one session and begins another, with no ghost left', async () => {
  const { world } = context;
  const { id, terminal } = await begin(world, claude, 'terminal', world.model.script());
  await world.session(id, { status: 'done' });
  await terminal.submit('/clear');
  await world.gone(id);

  const fresh = await until(() => world.sessions.find(({ can }) => can.send));
  expect(world.sessions).toMatchObject([{ id: fresh.id, title: '' }]);
  await world.json('send', fresh.id, world.model.script({ say: 'Fresh.' }).prompt);
  await world.session(fresh.id, { status: 'done', lastMessage: 'Fresh.' });
});

test('follows the permission mode and the branch as they change', async () => {
  const { world } = context;
  const { id, terminal } = await begin(world, claude, 'terminal', world.model.script());
  await world.session(id, { status: 'done' });
  terminal.press('BTab');
  await world.session(id, { mode: { label: 'Accepts edits', asks: false } });
  world.exec('git', ['switch', '-q', '-c', 'topic']);
  expect((await world.json('status')).sessions[0].workspace.branch).toBe('topic');
});

test('a menu that the person opens is not a request', async () => {
  const { world } = context;
  const { id, terminal } = await begin(world, claude, 'terminal', world.model.script());
  await world.session(id, { status: 'done' });
  await terminal.submit('/model');
  await terminal.shows(/Select model/);
  await until(() => world.read(`../.claude/sessions/${terminal.pid}.json`).includes('dialog open'));
  await world.json('effort', id, 'high');
  expect([world.mirror.sessions.get(id).status, world.requestsOf(id)]).toEqual(['done', []]);
});

test('after Esc in the terminal, messages are not offered until the person has sent one there', async () => {
  const { world } = context;
  const thinking = gate();
  const { id, terminal } = await begin(world, claude, 'terminal', world.model.script({ run: 'ls' }, thinking));
  await thinking.reached;
  terminal.press('Escape');
  expect((await world.session(id, { status: 'stopped' })).can.send).toBe(false);
  expect((await world.flybridge(['send', id, 'Hello'])).stderr).toContain('once you have sent one there');

  await terminal.submit(world.model.script({ run: 'touch declined.txt' }).prompt);
  await world.request(id);
  // Esc at a dialog is only a no.
  await terminal.answer(claude.dialog, 'Escape');
  await world.session(id, { status: 'stopped' });
  await world.json('send', id, world.model.script({ say: 'Listening.' }).prompt);
  await world.session(id, { status: 'done', lastMessage: 'Listening.', limitation: undefined });
});

test('a second terminal on the same conversation does not disturb the prompt of the first', async () => {
  const { world } = context;
  const script = world.model.script({ say: 'Ready.' });
  const { id, terminal } = await begin(world, claude, 'terminal', script);
  await world.session(id, { status: 'done' });
  await terminal.submit(world.model.script({ run: 'touch shared.txt' }).prompt);
  const request = await world.request(id);
  const second = await world.openTerminal(`${claude.command} --resume ${id.slice('claude:'.length)}`);
  await second.submit(world.model.script({ say: 'From the second.' }).prompt);
  await second.shows(/From the second\./);

  await world.json('approve', request.id);
  await expect.poll(() => world.has('shared.txt')).toBe(true);
});

test('a registry that cannot be read is named on the card, and terminals are found again once it can', async () => {
  const { world } = context;
  const { id } = await begin(world, claude, 'terminal', world.model.script());
  await world.session(id, { status: 'done' });
  const card = async () => (await world.json('status')).hosts.find((host) => host.id === 'claude');
  const registry = join(world.home, '.claude/sessions');
  renameSync(registry, `${registry}-aside`);
  world.write(registry, 'not a folder');
  try {
    await world.stopDaemon();
    await world.startDaemon();
    expect(await card()).toMatchObject({ state: 'error', diagnostic: expect.stringContaining(registry) });
  } finally {
    rmSync(registry);
    renameSync(`${registry}-aside`, registry);
  }
  await until(() => world.mirror.sessions.get(id)?.can.send);
  await expect.poll(card).toMatchObject({ state: 'connected' });
});

test('a headless run by another program is no session, and the plugin leaves it alone', async () => {
  const { world } = context;
  await until(() => world.sessions.length === 0);
  const seen = gate({ run: 'touch headless.txt' });
  const args = ['--print', '--permission-mode', 'manual', world.model.script(seen).prompt];
  const run = promisify(execFile)('claude', args, { env: world.env, cwd: world.project });
  run.child.stdin.end();
  await seen.reached;
  expect((await world.json('status')).sessions).toEqual([]);
  seen.open();
  expect((await run).stdout.trim()).toBe('Finished.');
  expect(world.has('headless.txt')).toBe(false);
});

test.each([
  [
    'another host’s payload',
    JSON.stringify({ cursor_version: '2', conversation_id: 'c', hook_event_name: 'preToolUse' }),
  ],
  [
    'an unknown session',
    JSON.stringify({ session_id: 'nobody', cwd: '/', tool_name: 'Bash', tool_input: { command: 'ls' } }),
  ],
  ['no JSON', 'nonsense'],
])('run by another host with %s, the hook says nothing and succeeds', async (_, input) => {
  const { world } = context;
  const [{ command }] = JSON.parse(world.read('../.claude/skills/flybridge/hooks/hooks.json')).hooks
    .PermissionRequest[0].hooks;
  const run = promisify(execFile)('sh', ['-c', command], { env: world.env });
  run.child.stdin.end(input);
  expect({ ...(await run) }).toEqual({ stdout: '', stderr: '' });
  expect(world.mirror.requests.size).toBe(0);
});

test('a version without mods has state, messages to read and prompts to answer, and says what it lacks', async () => {
  const { world } = context;
  const terminal = await world.open('claude-before-mods --permission-mode manual');
  const { id } = terminal;
  const thinking = gate();
  const script = world.model.script({ run: 'touch old-a.txt' }, { run: 'touch old-b.txt' }, { say: 'Both made.' });
  await terminal.submit(script.prompt);
  await world.json('approve', (await world.request(id, ({ preview }) => preview.includes('old-a'))).id);
  const second = await world.request(id, ({ preview }) => preview.includes('old-b'));
  await terminal.answer(claude.dialog, 'Enter');
  await world.gone(second.id);
  await world.session(id, { status: 'done', title: script.prompt, lastMessage: 'Both made.' });

  // This version tells no hook of Esc.
  await terminal.submit(world.model.script({ run: 'ls' }, thinking).prompt);
  await thinking.reached;
  await world.session(id, { status: 'working' });
  terminal.press('Escape');
  await world.session(id, { status: 'stopped' });

  await until(() => world.mirror.sessions.get(id).limitation);
  expect(await world.flybridge(['send', id, 'Hello'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('2.1.287 or newer'),
  });
  process.kill(terminal.pid, 'SIGKILL');
  await world.gone(id);
});

test('a terminal with plugins off is watched, and its prompt points to the terminal', async () => {
  const { world } = context;
  const terminal = await world.open('claude --safe-mode --permission-mode manual');
  await terminal.submit(world.model.script({ run: 'touch safe.txt' }).prompt);
  const request = await world.request(terminal.id);
  expect(request).toMatchObject({
    kind: 'unknown',
    can: { allow: false },
    limitation: expect.stringContaining('in its terminal'),
  });
  await terminal.answer(claude.dialog, 'Enter');
  await world.session(terminal.id, { status: 'done' });
  await expect.poll(() => world.mirror.sessions.get(terminal.id).limitation).toContain('plugins off');
});

test('a session that we started and the person resumes in a terminal has that one owner', async () => {
  const { world } = context;
  const script = world.model.script({ say: 'Over to you.' });
  const { id } = await world.json('run', 'claude', script.prompt);
  await world.session(id, { status: 'done' });
  await world.openTerminal(`claude --resume ${id.slice('claude:'.length)}`);

  await world.session(id, { origin: 'terminal', title: script.prompt, lastMessage: 'Over to you.' });
  await expect.poll(() => world.running(/--print/)).toEqual([]);
});

test('the branch is known without running git, so busy sessions cannot pile up children', async () => {
  const { world } = context;
  const spy = world.write('../spy/git', `#!/bin/sh\ntouch '${world.project}/git-ran'\n`);
  chmodSync(spy, 0o755);
  await world.stopDaemon();
  await world.startDaemon({ PATH: `${dirname(spy)}:${world.env.PATH}` });
  const { id } = await begin(world, claude, 'terminal', world.model.script({ run: 'ls' }, { run: 'ls -a' }));
  expect((await world.session(id, { status: 'done' })).workspace.branch).toBe(
    world.exec('git', ['branch', '--show-current']).trim(),
  );
  expect(world.has('git-ran')).toBe(false);
});
