// Facts about Claude Code that every route needs.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Facts, SessionIdentity } from '../../core/agent.ts';

export function configFolder(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}

export function identityOf(nativeId: string, origin: 'terminal' | 'started'): SessionIdentity {
  return { id: `claude:${nativeId}`, agent: 'claude', app: 'Claude Code', origin };
}

const MODES: Record<string, Facts['mode']> = {
  default: { label: 'Asks', asks: true },
  // Planning keeps the leniency of the mode that it was entered from, and a terminal does not say which that was.
  plan: { label: 'Plan', asks: false },
  acceptEdits: { label: 'Accepts edits', asks: false },
  auto: { label: 'Auto', asks: false },
  dontAsk: { label: 'Never asks', asks: false },
  bypassPermissions: { label: 'No checks', asks: false },
};

/** A mode that we do not know is taken not to ask. */
export function modeOf(name: string): Facts['mode'] {
  return MODES[name] ?? { label: name, asks: false };
}
