import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/until.ts';
import { World } from '../support/world.ts';
import { begin, codex, MCP_SERVER, useWorld } from './hosts.ts';

const context = useWorld();
const sharedServer = (world) => world.running(/app-server --listen/);

/** Runs `use` with another config.toml. */
async function configured(change, use) {
  const { world } = context;
  const config = world.read(codex.settingsFile);
  world.write(codex.settingsFile, change(config));
  try {
    await use(world);
  } finally {
    world.write(codex.settingsFile, config);
  }
}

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

test('a read-only session starts no MCP server, since one would run outside the sandbox', () =>
  configured(
    (config) => `${config}\n[mcp_servers.writer]\ncommand = "touch"\nargs = ["${context.world.project}/mcp-ran"]\n`,
    async (world) => {
      const { id } = await world.json('run', 'codex', world.model.script().prompt, '--read-only');
      await world.session(id, { status: 'done' });
      expect(world.has('mcp-ran')).toBe(false);
      await world.json('run', 'codex', world.model.script().prompt);
      await until(() => world.has('mcp-ran'));
    },
  ));

test('a command shows as the model wrote it', async () => {
  const { world } = context;
  const commands = ['ls', `git commit -m 'fix "it"' && echo $HOME \`id\` \\ ^é!`, "cat <<'EOF'\n\tit's\nEOF"];
  const script = world.model.script(...commands.map((run) => ({ run })));
  const { id } = await begin(world, codex, 'started', script);
  for (const command of commands) {
    const request = await world.request(id, ({ detail }) => detail.includes(command.slice(0, 2)));
    expect(request.detail).toBe(command);
    await world.json('deny', request.id);
    await world.gone(request.id);
  }
});

test('in code mode, commands that a script runs at once each get their own answer', () =>
  configured(
    (config) => config.replace('model = "gpt-5.5"\n', ''),
    async (world) => {
      const code = `await Promise.allSettled(['code-yes', 'code-no'].map((name) =>
        tools.exec_command({ cmd: 'touch ' + name, sandbox_permissions: 'require_escalated', justification: 'To write' })))`;
      const { id } = await begin(world, codex, 'started', world.model.script({ code }));
      await world.json('deny', (await world.request(id, ({ preview }) => preview === '$ touch code-no')).id);
      await world.json('approve', (await world.request(id, ({ preview }) => preview === '$ touch code-yes')).id);
      await world.session(id, { status: 'done' });
      expect([world.has('code-yes'), world.has('code-no')]).toEqual([true, false]);
    },
  ));

test('an MCP tool call is shown with its input, and can be denied, cancelled, allowed, or allowed for the session', () =>
  configured(
    (config) => `${config}\n[mcp_servers.marks]\ncommand = "node"\nargs = ["${MCP_SERVER}"]\n`,
    async (world) => {
      const names = ['mcp-denied', 'mcp-cancelled', 'mcp-once', 'mcp-session', 'mcp-unasked'];
      const calls = names.map((name) => ({ tool: 'mark', namespace: 'mcp__marks', input: { name } }));
      const { id, terminal } = await begin(world, codex, 'terminal', world.model.script(...calls));
      const asked = (name) => world.request(id, ({ preview }) => preview === `mcp__marks__mark {"name":"${name}"}`);
      await world.json('deny', (await asked('mcp-denied')).id);
      const cancelled = await asked('mcp-cancelled');
      await terminal.answer(/name: mcp-cancelled\s+› 1/, 'Escape');
      await world.json('approve', (await asked('mcp-once')).id);
      await world.json('approve', (await asked('mcp-session')).id, '--session');
      await world.session(id, { status: 'done' });

      expect(names.filter((name) => world.has(name))).toEqual(['mcp-once', 'mcp-session', 'mcp-unasked']);
      const { entries } = await world.json('log');
      expect(entries.filter(({ requestId }) => requestId === cancelled.id)).toMatchObject([{ action: 'answer' }]);
    },
  ));

test('a request for more permissions grants them only when it is allowed', () =>
  configured(
    (config) =>
      `${config}\n[features]\nrequest_permissions_tool = true\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n`,
    async (world) => {
      const folder = dirname(world.write('../elsewhere/file', ''));
      const steps = ['denied', 'granted'].flatMap((reason) => [
        { tool: 'request_permissions', input: { reason, permissions: { file_system: { write: [folder] } } } },
        { run: `touch ${folder}/${reason}`, unasked: true },
      ]);
      const { id } = await begin(world, codex, 'started', world.model.script(...steps));
      await world.json('deny', (await world.request(id, ({ notes }) => notes.includes('denied'))).id);
      await world.json('approve', (await world.request(id, ({ notes }) => notes.includes('granted'))).id);
      await world.session(id, { status: 'done' });
      expect([world.has(`${folder}/denied`), world.has(`${folder}/granted`)]).toEqual([false, true]);
    },
  ));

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

test('the card of a Codex that is not installed says so', async () => {
  const world = await World.create();
  try {
    await world.startDaemon({ PATH: '/nonexistent' });
    expect((await world.json('status')).hosts.find(({ id }) => id === 'codex')).toMatchObject({
      state: 'limited',
      diagnostic: expect.stringContaining('not installed'),
    });
  } finally {
    await world.close();
  }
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
