import { expect, test } from 'vitest';
import { familyOf } from './families.ts';

test('names of one app share a family, and no others do', () => {
  const families = [
    ['T3', 't3code', 'T3-Code', 'T3Chat', ' T3 Code (Nightly) ', 'T3 Chat Beta'],
    ['Cursor', 'Cursor Agent (ACP)', 'Cursor Nightly'],
    ['Synara', 'Synara (Alpha)', 'Synara Dev'],
    ['CNVS', 'cnvs studio'],
    ['OpenCode', 'OpenCode Desktop'],
    ['ChatGPT', 'ChatGPT Atlas', 'Codex App', 'Codex Desktop (Dev)'],
    ['Codex', 'Codex CLI'],
    ['Claude', 'ClaudeCode', 'claude-code', 'Claude Code', 'Claude Code CLI'],
    ['Claude Desktop', 'Claude Desktop Beta'],
    ['Conductor', 'conductor (Dev)'],
    ['Claude Code Desktop'],
    ['Claude Code Agent SDK'],
    ['Cursory'],
    ['Terminal'],
  ].map((names) => [...new Set(names.map(familyOf))]);
  expect(families.filter((found) => found.length > 1)).toEqual([]);
  expect(new Set(families.flat()).size).toBe(families.length);
});
