import { expect, test } from 'vitest';
import { gate } from '../support/model.ts';
import { until } from '../support/until.ts';
import { begin, claude, MCP_SERVER, useWorld } from './hosts.ts';

const context = useWorld();

async function start(steps, { origin = 'terminal', command = claude.command } = {}) {
  const { world } = context;
  const script = world.model.script(...steps);
  const { id, terminal } = await begin(world, { ...claude, command }, origin, script);
  const asked = (text) => world.request(id, ({ preview }) => preview.includes(text));
  return { world, script, id, terminal, asked };
}

async function logOf(world, ...requests) {
  const { entries } = await world.json('log');
  return requests.map(({ id }) =>
    entries.flatMap(({ requestId, action, door }) => (requestId === id ? `${action} ${door}` : [])).join(),
  );
}

test('calls made in parallel all wait at once, and are answered in any order and place', async () => {
  const servers = { mcpServers: { marks: { command: 'node', args: [MCP_SERVER] } } };
  const command = `${claude.command} --mcp-config ${context.world.write('../mcp.json', JSON.stringify(servers))}`;
  const names = ['by-hand', 'last', 'denied', 'allowed'];
  const calls = names.map((name) => ({ tool: 'mcp__marks__look', input: { name } }));
  const { world, id, terminal, asked } = await start([calls], { command });
  const [byHand, last, denied, allowed] = await Promise.all(names.map(asked));

  await world.json('approve', allowed.id);
  await world.json('deny', denied.id);
  await terminal.answer(/name: "by-hand".*Do you want/s, 'Enter');
  await world.gone(byHand.id);
  expect(world.requestsOf(id)).toMatchObject([{ id: last.id, can: { allow: true } }]);
  await world.json('approve', last.id);

  await world.session(id, { status: 'done' });
  expect(names.filter((name) => world.has(name))).toEqual(['by-hand', 'last', 'allowed']);
  expect(await logOf(world, byHand, last, denied)).toEqual(['allow terminal', 'allow cli', 'deny cli']);
});

test('parallel reads outside the project keep their ids over a restart, and Esc ends them all', async () => {
  const names = ['one', 'two', 'three'];
  const { world, id, terminal, asked } = await start([
    names.map((name) => claude.read(context.world.write(`../${name}/file`, name))),
  ]);
  const ids = async () => (await Promise.all(names.map((name) => asked(`/${name}/`)))).map((request) => request.id);
  const before = await ids();
  await world.stopDaemon('SIGKILL');
  await world.startDaemon();
  expect(await ids()).toEqual(before);

  await terminal.answer(claude.dialog, 'Escape');
  await expect.poll(() => world.requestsOf(id)).toEqual([]);
});

test('prompts that a half-typed draft keeps from being drawn can still be answered', async () => {
  const names = ['four', 'five'];
  const reads = gate(names.map((name) => claude.read(context.world.write(`../${name}/file`, `a ${name} herring`))));
  const { world, id, terminal, script, asked } = await start([reads]);
  await reads.reached;
  await terminal.type('half a thought');
  reads.open();
  for (const request of await Promise.all(names.map((name) => asked(`/${name}/`)))) {
    await world.json('approve', request.id);
  }
  await world.session(id, { status: 'done' });
  expect(script.heard()).toMatch(/four herring.*five herring/);
});

test('a no with words in the terminal is logged as a denial', async () => {
  const { world, id, terminal, asked } = await start([{ run: 'touch amended.txt' }]);
  const request = await asked('amended');
  await terminal.answer(/❯ 1\. Yes/, 'Up');
  terminal.press('Tab');
  await terminal.shows(/No, and tell/);
  // Words that come too soon after the dialog has opened are thrown away.
  await until(async () => {
    await terminal.submit('not that one');
    await terminal.stopsShowing(/No, not that one/);
    return !claude.dialog.test(terminal.screen());
  });
  await world.session(id, { status: 'done' });
  expect([world.has('amended.txt'), await logOf(world, request)]).toEqual([false, ['deny terminal']]);
});

test('a yes in the terminal is tied to its prompt for an edit, a write and the same command twice', async () => {
  const file = context.world.write('tied.txt', 'before\n');
  const write = { tool: 'Write', input: { content: 'x', file_path: `${file}.new` } };
  const steps = [{ run: 'touch twice' }, ...claude.edit(file, 'before', 'after'), write, { run: 'touch twice' }];
  const { world, id, terminal } = await start([...steps, { run: 'touch twice' }]);
  const requests = [];
  for (const dialog of [/touch twice\n.*Do you want to proceed/s, /make this edit/, /want to create/]) {
    requests.push(await world.request(id, (each) => !requests.some((seen) => seen.id === each.id)));
    await terminal.answer(dialog, 'Enter');
  }
  for (const answer of ['approve', 'deny']) {
    requests.push(await world.request(id, (each) => !requests.some((seen) => seen.id === each.id)));
    await world.json(answer, requests.at(-1).id);
  }
  await world.session(id, { status: 'done' });
  expect(await logOf(world, ...requests)).toEqual([...Array(3).fill('allow terminal'), 'allow cli', 'deny cli']);
});

test('allowing a command for the session says what that covers, stops the asking, and saves no rule', async () => {
  const { world, id, asked } = await start([{ run: 'git tag first' }, { run: 'git tag first' }]);
  const { stdout } = await world.flybridge(['approve', (await asked('git tag')).id, '--session']);
  expect(stdout).toMatch(/That covers Bash\(git tag/);
  await world.session(id, { status: 'done' });
  expect(world.has('.claude/settings.local.json')).toBe(false);
});

test("the main agent's prompt and a background subagent's wait at once", async () => {
  const { prompt } = context.world.model.script({ run: 'touch from-sub' });
  const agent = { tool: 'Agent', input: { description: 'Help', prompt, run_in_background: true } };
  const { world, id, asked } = await start([agent, { run: 'touch from-main' }]);
  const [sub, main] = await Promise.all(['from-sub', 'from-main'].map(asked));
  await world.json('deny', main.id);
  await world.json('approve', sub.id);
  await world.session(id, { status: 'done' });
  expect([world.has('from-sub'), world.has('from-main')]).toEqual([true, false]);
});

test.each([
  ['large', 'line of text\n'.repeat(300_000)],
  ['binary', 'text\0\n'],
])('a write over a %s file shows that all of it goes', async (name, content) => {
  const file = context.world.write(name, content);
  const read = { tool: 'Read', input: { file_path: file, limit: 1 } };
  const { asked } = await start([read, { tool: 'Write', input: { file_path: file, content: 'small\n' } }], {
    origin: 'started',
  });
  expect((await asked(name)).detail).toMatch(/\n-\[All that the file now holds.*\n\+small\n$/);
});
