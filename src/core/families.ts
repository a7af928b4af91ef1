const FAMILIES: [family: string, names: RegExp][] = [
  ['t3', /^(t3|t3code|t3-code|t3chat)$|^t3 (code|chat)/],
  ['cursor', /^cursor( |$)/],
  ['synara', /^synara( |$)/],
  ['cnvs', /^cnvs( |$)/],
  ['opencode', /^opencode( |$)/],
  ['chatgpt', /^chatgpt( |$)|^codex app$|^codex desktop/],
  ['codex', /^codex$|^codex cli/],
  ['claude_desktop', /^claude desktop/],
  ['claude_code', /^(claude|claudecode|claude-code)$|^claude code(?!.*(desktop|agent sdk))/],
];

/** Apps of one family, such as "T3 Code" and "T3 Code (Nightly)", share the keys in `focused_app`. */
export function familyOf(app: string): string {
  const name = app
    .trim()
    .replace(/ \([^()]*\)$/, '')
    .trim()
    .toLowerCase();
  return FAMILIES.find(([, names]) => names.test(name))?.[0] ?? name;
}
