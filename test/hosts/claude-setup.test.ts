import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { cli } from '../support/sandbox.ts';
import { Terminal } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { World } from '../support/world.ts';
import { claude } from './hosts.ts';

const SETTINGS = '\ufeff{\r\n  "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "true" }] }] }\r\n}';
const PLUGIN = '../.claude/skills/flybridge';

let world: World;
beforeEach(async () => {
  world = await World.create();
});
afterEach(() => world.close());

// Claude Code keeps backups of its own whenever it is run, here to ask whether it is signed in.
const listing = () => world.exec('find', ['../.claude', '-not', '-path', '*/backups*']).split('\n').sort();

test('shows what it would change, and changes nothing without consent', async () => {
  const { code, stdout, stderr } = await world.flybridge(['setup']);
  expect(stdout).toContain(join(world.project, PLUGIN));
  expect([code, stderr]).toEqual([1, expect.stringContaining('--yes')]);
  expect([world.has(PLUGIN), world.has(world.configPath)]).toEqual([false, false]);
});

test("never touches the user's settings, and --remove leaves all as it was, for good", async () => {
  world.write(claude.settingsFile, SETTINGS);
  const before = listing();
  await world.startDaemon();
  await world.json('setup', 'claude', '--yes');
  expect(world.exec('claude', ['plugin', 'validate', PLUGIN])).toMatch(/passed/i);
  expect((await world.json('setup', 'claude')).hosts).toMatchObject([{ changes: [] }]);

  await world.json('setup', 'claude', '--remove', '--yes');
  await world.stopDaemon();
  await world.startDaemon();
  expect(listing()).toEqual(before);
  expect(world.read(claude.settingsFile)).toBe(SETTINGS);
});

test("removal keeps the user's own skills, and a folder of ours in name only", async () => {
  await world.json('setup', 'claude', '--yes');
  world.write('../.claude/skills/mine/SKILL.md', 'mine');
  await world.json('setup', 'claude', '--remove', '--yes');
  expect([world.has(PLUGIN), world.has('../.claude/skills/mine/SKILL.md')]).toEqual([false, true]);

  world.write(`${PLUGIN}/SKILL.md`, 'also mine');
  expect(await world.flybridge(['setup', 'claude', '--yes'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('did not make it'),
  });
  await world.json('setup', 'claude', '--remove', '--yes');
  expect(world.read(`${PLUGIN}/SKILL.md`)).toBe('also mine');
});

test('honours a CLAUDE_CONFIG_DIR with spaces and quotes in it', async () => {
  world.env.CLAUDE_CONFIG_DIR = join(world.home, `my "Claude's" $things`);
  world.write(join(world.env.CLAUDE_CONFIG_DIR, '.claude.json'), world.claudeState);
  await world.json('setup', 'claude', '--yes');
  await world.startDaemon();
  const terminal = await world.open(claude.command);
  await terminal.submit(world.model.script({ run: 'touch quoted.txt' }).prompt);
  await world.json('approve', (await world.request(terminal.id)).id);
  await expect.poll(() => world.has('quoted.txt')).toBe(true);
  expect(world.has(PLUGIN)).toBe(false);
});

test('a plugin that another tool wiped is reported and not put back unasked; an outdated one is refreshed', async () => {
  await world.json('setup', 'claude', '--yes');
  const mod = world.read(`${PLUGIN}/hooks/mod.js`);
  world.write(`${PLUGIN}/hooks/mod.js`, '// an older release');
  await world.startDaemon();
  expect(world.read(`${PLUGIN}/hooks/mod.js`)).toBe(mod);

  rmSync(join(world.project, PLUGIN), { recursive: true });
  const card = () => world.mirror.machine.hosts.find(({ id }) => id === 'claude');
  await expect
    .poll(card)
    .toMatchObject({ state: 'needs_setup', diagnostic: expect.stringContaining('flybridge setup claude') });
  await world.stopDaemon();
  await world.startDaemon();
  expect(world.has(PLUGIN)).toBe(false);
  await world.json('setup', 'claude', '--yes');
  await expect.poll(card).toMatchObject({ state: 'connected' });
});

test('terminals are private until set-up, and one that was already open then gets every control by /reload-plugins', async () => {
  await world.startDaemon();
  const terminal = await world.openTerminal(claude.command);
  await until(() => world.has(`../.claude/sessions/${terminal.pid}.json`));
  expect((await world.json('status')).sessions).toEqual([]);

  await world.json('setup', 'claude', '--yes');
  const { id } = await until(() => world.sessions.find(({ limitation }) => limitation?.includes('/reload-plugins')));
  await terminal.submit('/reload-plugins');
  await world.session(id, { limitation: undefined });
  await world.json('send', id, world.model.script({ say: 'Joined.' }).prompt);
  await terminal.shows(/Joined\./);
});

test('the first run offers set-up once, and remembers a no', async () => {
  const firstRun = () => new Terminal(world, `sh -c 'node ${cli}; sleep 600'`);
  const first = firstRun();
  await first.shows(/Connect Claude Code\? \[Y\/n\]/);
  await first.submit('no');
  await first.shows(/#sign-in=/);
  expect(world.has(PLUGIN)).toBe(false);

  const second = firstRun();
  await second.shows(/#sign-in=/);
  expect(second.screen()).not.toContain('Connect Claude Code');
});
