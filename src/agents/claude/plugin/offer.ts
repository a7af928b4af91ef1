// While a hook holds a background subagent's prompt, Claude Code draws no dialog for it. So the mod puts up a
// question in its place, which frees the hook and brings up the real dialog. The question can never allow anything.

export const OFFER_HEADER = 'Flybridge';
/** Ignored by default, so it would not harm another process that had taken the hook's id. */
export const HAND_BACK_SIGNAL = 'SIGURG';

/** Part of the question, by which the daemon knows which call it is about. */
export function offerTag(callId: string): string {
  return `(${callId.slice(-6)})`;
}
