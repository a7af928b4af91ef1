import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent, AgentContext, Controls, Message, SessionHandle } from '../../core/agent.ts';
import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import { type Sample, samples } from './samples.ts';

const NAMES = { claude: 'Claude Code', codex: 'Codex CLI' } as const;
const EFFORTS = ['low', 'medium', 'high'];
const PRETEND_WORK_MS = 2500;

/** Stand-ins for the real hosts, for `flybridge demo`. Their sessions react to commands, and nothing runs. */
export function demoAgents(folder: string): Agent[] {
  let count = 0;
  return (['claude', 'codex'] as const).map((id): Agent => {
    const open = (context: AgentContext, origin: 'terminal' | 'started'): Pretence =>
      new Pretence(context, { id: `${id}:sample-${++count}`, agent: id, app: NAMES[id], origin });
    return {
      id,
      name: NAMES[id],
      setup: async () => ({
        plan: async () => ({ installed: true, connect: ['Show the sample sessions'], disconnect: ['Hide them'] }),
        install: async () => {},
        remove: async () => {},
      }),
      watch: async (context) => {
        context.setCard({ state: 'connected', diagnostic: 'Sample sessions. Nothing is running.' });
        for (const sample of samples) {
          if (sample.agent === id) open(context, 'terminal').show(sample, sampleProject(folder, sample));
        }
        return () => {};
      },
      runner: async (context) => ({
        start: async ({ cwd, message }) => open(context, 'started').begin(cwd, message),
        adopt: () => ({}),
        close: async () => {},
      }),
    };
  });
}

function sampleProject(folder: string, { project, branch }: Sample): string {
  mkdirSync(join(folder, project, '.git'), { recursive: true });
  writeFileSync(join(folder, project, '.git', 'HEAD'), `ref: refs/heads/${branch}\n`);
  return join(folder, project);
}

class Pretence {
  readonly #id: string;
  readonly #session: SessionHandle;
  #keys: string[] = [];
  #work?: NodeJS.Timeout;

  constructor(context: AgentContext, identity: Parameters<AgentContext['open']>[0]) {
    const controls: Controls = {
      takesImages: true,
      send: async (message) => this.#hear(message),
      steer: async (message) => this.#hear(message),
      setEffort: async (effort) => this.#session.report({ type: 'state', facts: { effort } }),
      release: () => clearTimeout(this.#work),
      stop: async () => {
        clearTimeout(this.#work);
        this.#session.report({ type: 'state', status: 'stopped' });
        for (const key of this.#keys) this.#session.report({ type: 'settled', key });
      },
    };
    this.#id = identity.id;
    this.#session = context.open(identity, controls);
  }

  begin(cwd: string, message: Message): string {
    const title = oneLine(message.text, limits.derivedTitleChars);
    this.#session.report({ type: 'state', facts: { cwd, title, effort: 'medium', efforts: EFFORTS } });
    this.#hear(message);
    return this.#id;
  }

  show({ title, status, mode, secondsAgo, activity, asks = [] }: Sample, cwd: string): void {
    const at = Date.now() - secondsAgo * 1000;
    this.#session.report({
      type: 'state',
      status,
      at,
      facts: { cwd, title, mode, effort: 'medium', efforts: EFFORTS },
    });
    for (const [kind, text] of activity) this.#session.report({ type: 'activity', kind, text, at });
    this.#keys = asks.map(({ can, ...ask }, index) => {
      const key = String(index);
      const respond = async (): Promise<void> => this.#pretendToWork();
      const abilities = { allow: true, deny: true, note: true, ...can };
      this.#session.report({ type: 'asked', ask: { ...ask, key, input: null, raisedAt: at, can: abilities, respond } });
      return key;
    });
  }

  #hear({ text }: Message): void {
    this.#session.report({ type: 'activity', kind: 'user', text });
    this.#pretendToWork();
  }

  #pretendToWork(): void {
    this.#session.report({ type: 'state', status: 'working' });
    clearTimeout(this.#work);
    this.#work = setTimeout(() => {
      this.#session.report({ type: 'activity', kind: 'agent', text: 'This is a sample session, so nothing was run.' });
      this.#session.report({ type: 'state', status: 'done' });
    }, PRETEND_WORK_MS);
  }
}
