import { claude } from '../agents/claude/index.ts';
import { codex } from '../agents/codex/index.ts';
import type { Agent } from '../core/agent.ts';
import type { Home } from '../system/home.ts';

/** Every built-in host. */
export function builtInAgents(home: Home): Agent[] {
  return [claude(home), codex(home)];
}
