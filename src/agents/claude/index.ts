import type { Agent } from '../../core/agent.ts';
import type { Home } from '../../system/home.ts';

export function claude(home: Home): Agent {
  // Beside the bus socket. The plugin speaks HTTP, which is all that a mod can.
  const socket = `${home.socket.replace(/(microbridged)?\.sock$/, '')}claude.sock`;
  return {
    id: 'claude',
    name: 'Claude Code',
    setup: async () => (await import('./setup.ts')).claudeSetup(socket),
    watch: async (context) => (await import('./terminal/watch.ts')).watchTerminals(context, socket),
    runner: async (context) => new (await import('./started/runner.ts')).ClaudeRunner(context),
  };
}
