import { expect, test } from 'vitest';
import { gate } from '../support/model.ts';
import { until } from '../support/until.ts';
import { begin, claude, useWorld } from './hosts.ts';

const OFFER = /A subagent asks to use Bash/;
const context = useWorld();

async function delegate(origin, ...tasks) {
  const { world } = context;
  const calls = tasks.map((step) => ({
    tool: 'Agent',
    input: { description: 'Help', prompt: world.model.script(step).prompt, run_in_background: true },
  }));
  const script = world.model.script(calls);
  return { world, script, ...(await begin(world, claude, origin, script)) };
}

test.each(['terminal', 'started'])(
  'prompts of two subagents wait at once in a %s session, and each gets its own answer',
  async (origin) => {
    const { world, id, terminal } = await delegate(
      origin,
      { run: `touch ${origin}-yes` },
      { run: `touch ${origin}-no` },
    );
    const [yes, no] = await Promise.all(
      ['-yes', '-no'].map((name) => world.request(id, ({ preview }) => preview.endsWith(name))),
    );
    expect([yes.subagent, no.subagent]).toEqual([expect.any(String), expect.any(String)]);
    expect(world.requestsOf(id)).toHaveLength(2);

    await world.json('deny', no.id);
    await world.json('approve', yes.id);
    await world.session(id, { status: 'done' });
    expect([world.has(`${origin}-yes`), world.has(`${origin}-no`)]).toEqual([true, false]);
    await terminal?.stopsShowing(OFFER);
  },
);

test("a background subagent's prompt stays answerable in its terminal", async () => {
  const { world, id, terminal } = await delegate('terminal', { run: 'touch by-hand' });
  const request = await world.request(id);
  await terminal.answer(OFFER, 'Enter');
  await terminal.shows(claude.dialog);
  expect(world.has('by-hand')).toBe(false);
  expect(await world.request(id, ({ limitation }) => limitation)).toMatchObject({
    id: request.id,
    can: { allow: false },
  });

  await terminal.answer(claude.dialog, 'Enter');
  await world.gone(request.id);
  await until(() => world.has('by-hand'));
});

test.each(['SIGKILL', 'SIGSTOP'])(
  'and still does when the daemon gets %s while it holds the prompt',
  async (signal) => {
    const { world, id, terminal } = await delegate('terminal', { run: `touch ${signal}` });
    await world.request(id);
    world.daemon.child.kill(signal);
    try {
      await terminal.answer(OFFER, 'Enter');
      await terminal.answer(claude.dialog, 'Enter');
      await expect.poll(() => world.has(signal)).toBe(true);
    } finally {
      await world.stopDaemon('SIGKILL');
      await world.startDaemon();
    }
  },
);

test('a hung daemon does not keep its dialog from appearing', async () => {
  const step = gate({ run: 'touch despite' });
  const { world, terminal } = await delegate('terminal', step);
  await step.reached;
  world.daemon.child.kill('SIGSTOP');
  try {
    step.open();
    await terminal.answer(claude.dialog, 'Enter');
    await expect.poll(() => world.has('despite')).toBe(true);
  } finally {
    await world.stopDaemon('SIGKILL');
    await world.startDaemon();
  }
});

test("a subagent's prompt keeps its id over a restart", async () => {
  const { world, id, terminal } = await delegate('terminal', { run: 'touch restarted' });
  const request = await world.request(id);
  await terminal.shows(OFFER);
  await world.stopDaemon('SIGKILL');
  await world.startDaemon();
  await world.json('approve', (await world.request(id, (each) => each.id === request.id)).id);
  await terminal.stopsShowing(OFFER);
  await expect.poll(() => world.has('restarted')).toBe(true);
});

test.each(['terminal', 'started'])('a %s session works while its subagent does, and stop ends both', async (origin) => {
  const { world, id, script } = await delegate(origin, { run: 'touch busy; sleep 984' });
  await world.json('approve', (await world.request(id)).id);
  await until(() => world.running(/^sleep 984$/).length > 0);
  await world.session(id, { status: 'working', lastMessage: 'Finished.' });
  // Were the agent woken by its subagent's end, it would be at work here for ever.
  script.steps.push(gate());

  await world.json('stop', id);
  await expect.poll(() => world.running(/^sleep 984$/)).toEqual([]);
  await world.session(id, { status: 'stopped' });
  const next = world.model.script({ say: 'Anew.' });
  await world.json('send', id, next.prompt, '--queue');
  await world.session(id, { status: 'done', lastMessage: 'Anew.' });
});
