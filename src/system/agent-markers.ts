/** Variables that agents set in the shells that they run. */
export const AGENT_MARKERS = [
  'CLAUDECODE',
  'CODEX_THREAD_ID',
  'CODEX_SANDBOX',
  'CURSOR_AGENT',
  'GEMINI_CLI',
  'OPENCODE',
  'AI_AGENT',
] as const;

/** The first of them that is set for this process. */
export function agentMarker(): string | undefined {
  return AGENT_MARKERS.find((name) => process.env[name]);
}
