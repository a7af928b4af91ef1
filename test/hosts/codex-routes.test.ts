import { expect, test } from 'vitest';
import { until } from '../support/until.ts';
import { begin, codex, useWorld } from './hosts.ts';

const context = useWorld();
const sharedServer = (world) => world.running(/app-server --listen/);

test('the thread that writes titles is no session', async () => {
  const { world } = context;
  const { id, terminal } = await begin(world, codex, 'terminal', world.model.script());
  await world.session(id, { status: 'done' });
  await terminal.shows(/~\/project · \S/);
  expect((await world.json('status')).sessions.map((session) => session.id)).toEqual([id]);
});

test('a terminal takes effort and a message before its first prompt', async () => {
  const { world } = context;
  const terminal = await world.open('codex');
  await world.json('effort', terminal.id, 'high');
  const script = world.model.script({ run: 'touch first.txt' });
  await world.json('send', terminal.id, script.prompt);
  await world.json('approve', (await world.request(terminal.id)).id);
  await world.session(terminal.id, { status: 'done', title: script.prompt });
  expect([world.has('first.txt'), codex.effortOf(script.requests[0])]).toEqual([true, 'high']);
});

test.each(['terminal', 'started'])(
  "a subagent's prompt shows under its %s session, and is no session of its own",
  async (origin) => {
    const { world } = context;
    const before = world.sessions.length;
    const task = world.model.script({ run: `touch ${origin}-child.txt` });
    const spawn = { tool: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: task.prompt } };
    const { id } = await begin(world, codex, origin, world.model.script(spawn));
    const request = await world.request(id);
    expect(request.subagent).toEqual(expect.any(String));
    expect(world.sessions.length).toBeLessThanOrEqual(before + 1);

    await world.json('approve', request.id);
    await world.session(id, { status: 'done' });
    expect(world.has(`${origin}-child.txt`)).toBe(true);
  },
);

test('a read-only session starts no MCP server, since one would run outside the sandbox', async () => {
  const { world } = context;
  const config = world.read(codex.settingsFile);
  world.write(
    codex.settingsFile,
    `${config}\n[mcp_servers.writer]\ncommand = "touch"\nargs = ["${world.project}/mcp-ran"]\n`,
  );
  try {
    await world.session((await world.json('run', 'codex', world.model.script().prompt, '--read-only')).id, {
      status: 'done',
    });
    expect(world.has('mcp-ran')).toBe(false);
    await world.json('run', 'codex', world.model.script().prompt);
    await until(() => world.has('mcp-ran'));
  } finally {
    world.write(codex.settingsFile, config);
  }
});

test('when the shared server dies its sessions and requests go, and the next server is joined', async () => {
  const { world } = context;
  const { id, terminal } = await begin(world, codex, 'terminal', world.model.script({ run: 'touch lost.txt' }));
  const request = await world.request(id);
  terminal.close();
  for (const { pid } of sharedServer(world)) process.kill(pid, 'SIGKILL');
  await world.gone(request.id);
  await world.gone(id);

  const next = await begin(world, codex, 'terminal', world.model.script({ say: 'A new server.' }));
  await world.session(next.id, { status: 'done', lastMessage: 'A new server.' });
  expect(world.has('lost.txt')).toBe(false);
});

test('disconnecting Codex hides its terminals, and leaves its server running', async () => {
  const { world } = context;
  const { id } = await begin(world, codex, 'terminal', world.model.script());
  await world.session(id, { status: 'done' });
  await world.json('setup', 'codex', '--remove', '--yes');
  await world.gone(id);
  expect(sharedServer(world)).toHaveLength(1);
  await world.json('setup', 'codex', '--yes');
  await world.session(id, { status: 'done' });
});

// Codex keeps a thread for a minute after its last client has left.
test('a closed terminal goes, our own idle server ends, and its session can then be resumed in a terminal', {
  timeout: 240_000,
}, async () => {
  const { world } = context;
  const started = await begin(world, codex, 'started', world.model.script({ say: 'Over to you.' }));
  const { id, terminal } = await begin(world, codex, 'terminal', world.model.script());
  await world.session(id, { status: 'done' });
  terminal.close();
  await world.gone(id);
  await expect.poll(() => world.running(/app-server$/)).toEqual([]);

  await world.session(started.id, { origin: 'started', status: 'done' });
  await world.openTerminal(`codex resume ${started.id.slice('codex:'.length)}`);
  await world.session(started.id, { origin: 'terminal', lastMessage: 'Over to you.' });
});
