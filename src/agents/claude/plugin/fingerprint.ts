/** Tells one call's dialog from another's. No answer is routed by it, and a mod has no crypto, so FNV-1a will do. */
export function fingerprintOf(tool: string, input: unknown): string {
  // A question's dialog is given only the questions, and may fill in their defaults.
  const { questions } = (input ?? {}) as { questions?: { question?: string }[] };
  const essence = tool === 'AskUserQuestion' ? questions?.map(({ question }) => question) : input;
  const text = JSON.stringify(essence ?? null);
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${tool} ${text.length} ${hash}`;
}
