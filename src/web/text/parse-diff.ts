export type DiffRow =
  | { kind: 'file'; before: string; after: string; added: number; removed: number }
  | { kind: 'added' | 'removed' | 'context'; text: string; before?: number; after?: number }
  /** A hunk's header, or any line that is not understood. Shown as it is. */
  | { kind: 'hunk' | 'other'; text: string };

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Reads a unified diff, dropping no line. A hunk lasts as long as its counts say, so its content cannot pose as a header. */
export function parseDiff(diff: string): DiffRow[] {
  const lines = diff.replace(/\n$/, '').split('\n');
  const rows: DiffRow[] = [];
  let file = { added: 0, removed: 0 };
  let [before, beforeEnd, after, afterEnd] = [0, 0, 0, 0];

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const [sign, text, next] = [line[0] ?? ' ', line.slice(1), lines[index + 1]];
    const inHunk = before < beforeEnd || after < afterEnd;
    const hunk = HUNK.exec(line);
    if (inHunk && sign === '+') {
      rows.push({ kind: 'added', text, after: after++ });
      file.added++;
    } else if (inHunk && sign === '-') {
      rows.push({ kind: 'removed', text, before: before++ });
      file.removed++;
    } else if (inHunk && sign === ' ') {
      rows.push({ kind: 'context', text, before: before++, after: after++ });
    } else if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      [beforeEnd, afterEnd] = [before + Number(hunk[2] ?? 1), after + Number(hunk[4] ?? 1)];
      rows.push({ kind: 'hunk', text: line });
    } else if (line.startsWith('--- ') && next?.startsWith('+++ ')) {
      const header = { kind: 'file' as const, before: line.slice(4), after: next.slice(4), added: 0, removed: 0 };
      rows.push(header);
      file = header;
      index++;
    } else {
      rows.push({ kind: 'other', text: line });
    }
  }
  return rows;
}
