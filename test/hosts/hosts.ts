// How each host is driven in a test.
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { until } from '../support/until.ts';
import { World } from '../support/world.ts';

export const MCP_SERVER = fileURLToPath(new URL('../support/mcp-server.mjs', import.meta.url));

export const claude = {
  agent: 'claude',
  command: 'claude --permission-mode manual',
  planCommand: 'claude --permission-mode plan',
  dialog: /Do you want to/,
  settingsFile: '../.claude/settings.json',
  effortOf: (request) =>
    request.messages.findLast((message) => message.output_config)?.output_config.effort ?? request.output_config.effort,
  question: (question, labels) => ({
    tool: 'AskUserQuestion',
    input: {
      questions: [
        {
          question,
          header: 'Pick',
          multiSelect: false,
          options: labels.map((label) => ({ label, description: label })),
        },
      ],
    },
  }),
  plan: (content) => [
    (request) => ({
      tool: 'Write',
      input: { file_path: /[\w/.-]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(request))[0], content },
    }),
    { tool: 'ExitPlanMode', input: {} },
  ],
  edit: (file, from, to) => [
    { tool: 'Read', input: { file_path: file } },
    { tool: 'Edit', input: { file_path: file, old_string: from, new_string: to } },
  ],
  read: (file) => ({ tool: 'Read', input: { file_path: file } }),
  writes: (folder, name) => [
    { run: `touch ${name}` },
    { tool: 'Write', input: { file_path: `${folder}/${name}.txt`, content: 'x' } },
  ],
  allowEverything(world) {
    const file = world.write(this.settingsFile, JSON.stringify({ permissions: { allow: ['Bash', 'Write', 'Edit'] } }));
    return () => rmSync(file);
  },
  signedOut: () => ({ ANTHROPIC_API_KEY: undefined }),
};

export const codex = {
  agent: 'codex',
  command: 'codex',
  dialog: /Would you like to/,
  settingsFile: '../.codex/config.toml',
  effortOf: (request) => request.reasoning.effort,
  question: (question, labels) => ({
    tool: 'request_user_input',
    input: {
      questions: [
        { id: 'pick', question, header: 'Pick', options: labels.map((label) => ({ label, description: label })) },
      ],
    },
  }),
  plan: (content) => [{ say: `<proposed_plan>\n${content}\n</proposed_plan>` }],
  edit: (file, from, to) => [
    {
      run: `apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch\nEOF`,
      unasked: true,
    },
  ],
  read: (file) => ({ run: `cat ${file}`, unasked: true }),
  writes: (_, name) => [
    { run: `touch ${name}`, unasked: true },
    { run: `touch ${name}-escalated` },
    { run: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${name}.txt\n+x\n*** End Patch\nEOF`, unasked: true },
  ],
  allowEverything(world) {
    const file = world.write('../.codex/rules/default.rules', 'prefix_rule(pattern=["touch"], decision="allow")\n');
    return () => rmSync(file);
  },
  signedOut: (world) => ({ CODEX_HOME: dirname(world.write('../other-codex/config.toml', '')) }),
};

/** One world for the tests of a file, with a daemon and with Claude Code connected. */
export function useWorld() {
  const context = {};
  beforeAll(async () => {
    context.world = await World.create();
    await context.world.json('setup', 'claude', '--yes');
    await context.world.startDaemon();
  });
  afterEach(async () => {
    const { world } = context;
    for (const { id, can } of world.sessions) if (can.stop) await world.app.command({ type: 'stop', sessionId: id });
    world.closeTerminals();
  });
  afterAll(() => context.world.close());
  return context;
}

/** Sets a script going in a new session, and gives the session's `id` and its `terminal`, if it has one. */
export async function begin(world, host, origin, script, { plan = false } = {}) {
  if (origin === 'started') return world.json('run', host.agent, script.prompt, ...(plan ? ['--plan'] : []));
  const terminal = await world.open((plan && host.planCommand) || host.command);
  await until(() => world.mirror.sessions.get(terminal.id).can.send);
  if (plan && !host.planCommand) {
    await terminal.submit('/plan');
    await terminal.shows(/Plan mode/);
  }
  await terminal.submit(script.prompt);
  return { id: terminal.id, terminal };
}
