import type { Agent } from '../core/agent.ts';
import type { Home } from '../system/home.ts';

/** Every built-in host. */
export function builtInAgents(_home: Home): Agent[] {
  return [];
}
