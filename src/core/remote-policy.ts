// The machine has the last word. Whoever holds a gateway can sign anything, so only the local config widens these.
import { Refusal } from './agent.ts';
import type { Core } from './core.ts';
import type { Caller } from './ports.ts';
import type { Request } from './request.ts';
import type { Session } from './session.ts';

export function checkMayAllow({ settings }: Core, { rating }: Request, caller: Caller): void {
  if (!caller.remote || rating.tier !== 'C') return;
  const lifted: readonly string[] = settings.config.remote_tier_c_hints;
  if (rating.gravestHints?.every((hint) => lifted.includes(hint))) return;
  throw new Refusal(
    `A gateway cannot allow a Tier C request, so it still waits. Answer it on the machine. ${rating.reasons.join('. ')}.`,
  );
}

/** A session that does not ask would do whatever it is told, with no tier in the way. An unknown mode may be such. */
export function checkMayInstruct({ settings }: Core, { facts, projectId }: Session, caller: Caller): void {
  if (!caller.remote) return;
  if (projectId === undefined) throw new Refusal('The session is no longer in a registered project.');
  if (facts.mode?.asks || settings.config.remote_instruct_unasking) return;
  const why = facts.mode
    ? `may act without asking (${facts.mode.label})`
    : 'has not yet shown that it asks before it acts';
  throw new Refusal(
    `This session ${why}, so a gateway may not instruct it. To permit that, set remote_instruct_unasking = true on the machine.`,
  );
}
