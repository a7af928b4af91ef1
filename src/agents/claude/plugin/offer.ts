// While a hook holds a background subagent's prompt, Claude Code draws no dialog for it. So the mod puts up a
// question in its place, which frees the hook and brings up the real dialog. The question can never allow anything.

export const OFFER_HEADER = 'Flybridge';
/** Ignored by default, so it would not harm another process that had taken the hook's id. */
export const HAND_BACK_SIGNAL = 'SIGURG';

/** Why the daemon takes a question down, which tells the mod that the person did not dismiss it. */
export const OFFER_WITHDRAWN = 'No longer needed';

/** Part of the question, by which the daemon knows which prompt it is about. */
export function offerTag(hookKey: string): string {
  return `(${hookKey.slice(0, 6)})`;
}
