import type { Agent } from '../../core/agent.ts';
import type { Home } from '../../system/home.ts';

export function codex(home: Home): Agent {
  return {
    id: 'codex',
    name: 'Codex CLI',
    setup: async () => (await import('./setup.ts')).codexSetup,
    watch: async (context) => (await import('./watch.ts')).watchTerminals(context),
    runner: async (context) => new (await import('./runner.ts')).CodexRunner(context, home.folder),
  };
}
