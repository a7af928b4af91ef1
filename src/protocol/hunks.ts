function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

/** One unified hunk that replaces all of `before` with all of `after`. Either may be empty. */
export function wholeFileHunk(before: string, after: string): string {
  const [removed, added] = [linesOf(before), linesOf(after)];
  if (removed.length + added.length === 0) return '';
  const range = ({ length }: string[]): string => `${Math.min(length, 1)},${length}`;
  const body = [...removed.map((line) => `-${line}\n`), ...added.map((line) => `+${line}\n`)];
  return `@@ -${range(removed)} +${range(added)} @@\n${body.join('')}`;
}
