import type { Setup } from '../../core/agent.ts';
import { messageOf } from '../../protocol/text.ts';
import { findProgram } from '../../system/children.ts';
import { NOT_INSTALLED } from './host.ts';

/** Codex's terminals are reached through its own server, so there is nothing to install or remove. */
export const codexSetup: Setup = {
  async plan() {
    const plan = { installed: findProgram('codex') !== undefined, connect: [], disconnect: [] };
    if (!plan.installed) return { ...plan, problem: NOT_INSTALLED };
    // `codex login status` calls a working custom provider signed out, so only a server can say.
    const { launchServer } = await import('./private-server.ts');
    try {
      await (await launchServer()).end();
      return plan;
    } catch (error) {
      return { ...plan, problem: messageOf(error) };
    }
  },
  install: async () => {},
  remove: async () => {},
};
