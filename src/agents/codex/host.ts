// Facts about Codex that both routes need.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { SessionIdentity } from '../../core/agent.ts';

export const NOT_INSTALLED =
  'Codex is not installed, or not on the PATH that Flybridge started with. Install it with: npm install -g @openai/codex';
export const SIGNED_OUT = 'Codex is signed out. Sign in with: codex login';

/** Where the server that all `codex` terminals share listens. */
export function sharedSocket(): string {
  const home = resolve(process.env.CODEX_HOME || join(homedir(), '.codex'));
  return join(home, 'app-server-control', 'app-server-control.sock');
}

export function identityOf(threadId: string, origin: 'terminal' | 'started'): SessionIdentity {
  return { id: `codex:${threadId}`, agent: 'codex', app: 'Codex CLI', origin };
}
