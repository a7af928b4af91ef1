import type { Agent, Setup } from '../core/agent.ts';
import { builtInAgents } from '../daemon/agents.ts';
import { withDefaults } from '../protocol/config.ts';
import type { SetupPlan } from '../protocol/views.ts';
import { configFile } from '../system/config-file.ts';
import { userHome } from '../system/home.ts';
import { connectIfRunning } from './client.ts';
import { canAsk, confirm, print, say, styled } from './output.ts';

interface Job {
  agent: Agent;
  setup: Setup;
  plan: SetupPlan;
  changes: string[];
}

const home = userHome();
const config = configFile(home.config);

async function prepare(agent: Agent, connect: boolean): Promise<Job> {
  const setup = await agent.setup();
  const plan = await setup.plan();
  const enabled = withDefaults(await config.read()).adapters[agent.id]?.enabled;
  const consent = enabled === connect ? [] : [`Turn ${agent.id} ${connect ? 'on' : 'off'} in ${home.config}`];
  return { agent, setup, plan, changes: [...(connect ? plan.connect : plan.disconnect), ...consent] };
}

function describe({ agent, plan, changes }: Job, connect: boolean): string {
  const lines = changes.length > 0 ? changes : [connect ? 'Connected. Nothing needs to change.' : 'Nothing to undo.'];
  const problem = connect && plan.problem ? [styled('yellow', plan.problem)] : [];
  return [styled('bold', agent.name), ...[...lines, ...problem].map((line) => `  ${line}`)].join('\n');
}

/** Done here and not in the daemon, so that this shell's CLAUDE_CONFIG_DIR counts and no daemon is needed. */
async function apply({ agent, setup }: Job, connect: boolean): Promise<void> {
  if (connect) await setup.install();
  await config.write({ adapters: { [agent.id]: { enabled: connect } } });
  if (!connect) await setup.remove();
  const daemon = await connectIfRunning();
  await daemon?.app.command({ type: 'refresh', host: agent.id });
  daemon?.close();
}

function named(ids: string[]): Agent[] {
  const agents = builtInAgents(home);
  const unknown = ids.find((id) => !agents.some((agent) => agent.id === id));
  if (unknown) throw new Error(`There is no host "${unknown}". There are: ${agents.map(({ id }) => id).join(', ')}.`);
  return agents.filter(({ id }) => ids.length === 0 || ids.includes(id));
}

export async function setup(ids: string[], options: { yes?: boolean; remove?: boolean }): Promise<void> {
  const connect = !options.remove;
  const all = await Promise.all(named(ids).map((agent) => prepare(agent, connect)));
  const missing = connect ? all.filter(({ plan }) => !plan.installed) : [];
  const jobs = all.filter((job) => !missing.includes(job));
  if (jobs.length === 0 || (missing.length > 0 && ids.length > 0)) {
    throw new Error(missing.map(({ plan }) => plan.problem).join('\n'));
  }
  for (const job of jobs) say(describe(job, connect));
  for (const { plan } of missing) say(styled('dim', plan.problem ?? ''));

  const needed = jobs.filter(({ changes }) => changes.length > 0);
  if (needed.length > 0 && !options.yes) {
    const changes = needed.flatMap((job) => job.changes).join('; ');
    if (!canAsk()) throw new Error(`Nothing was changed. Add --yes to do this: ${changes}.`);
    if (!(await confirm('Make these changes?', true))) throw new Error('Nothing was changed.');
  }
  for (const job of needed) await apply(job, connect);
  const hosts = jobs.map(({ agent, plan, changes }) => ({
    id: agent.id,
    connected: connect,
    changes,
    problem: plan.problem,
  }));
  print({ hosts }, () =>
    connect && needed.length > 0 ? 'Done. Terminals that you open from now on have every control.' : 'Done.',
  );
}

/** Offers each installed host that has never been decided on. A no is remembered. */
export async function offerSetup(): Promise<void> {
  const file = await config.read();
  const undecided = builtInAgents(home).filter(
    ({ id }) => !file.adapters?.[id] && !withDefaults(file).adapters[id]?.enabled,
  );
  for (const agent of undecided) {
    const job = await prepare(agent, true);
    if (!job.plan.installed) continue;
    if (!canAsk()) {
      say(
        `${agent.name} is installed and not connected. Connect it on the page, or with: flybridge setup ${agent.id}\n`,
      );
      continue;
    }
    say(describe(job, true));
    if (await confirm(`Connect ${agent.name}?`, true)) await apply(job, true);
    else await config.write({ adapters: { [agent.id]: { enabled: false } } });
    say('');
  }
}
