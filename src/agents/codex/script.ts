/** The model may name any program as its shell, and one that is not the system's must stay in view. */
const WRAPPER = /^\/(?:usr\/)?bin\/(?:ba|z)?sh -l?c /;
/** The pieces that Codex quotes one word with, none of which expands. */
const PIECE = /([\w@%+=:,./-]+)|'([^']*)'|"([^"\\$`]*(?:\\["\\$`][^"\\$`]*)*)"/gy;

/** The script that Codex hands to the system's shell. Undefined unless that is all that the command does. */
export function scriptOf(command: string): string | undefined {
  const wrapper = WRAPPER.exec(command)?.[0];
  if (!wrapper) return undefined;
  const word = command.slice(wrapper.length);
  const pieces = [...word.matchAll(PIECE)];
  if (pieces.reduce((length, [spelled]) => length + spelled.length, 0) !== word.length) return undefined;
  return (
    pieces.map(([, bare, single, double]) => bare ?? single ?? double?.replace(/\\(.)/g, '$1')).join('') || undefined
  );
}
