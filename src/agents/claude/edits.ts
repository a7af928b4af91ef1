import { readFile, stat } from 'node:fs/promises';
import * as v from 'valibot';
import type { FileChange } from '../../core/agent.ts';
import { wholeFileHunk } from '../../protocol/hunks.ts';
import { limits } from '../../protocol/limits.ts';

export const Write = v.object({ file_path: v.string(), content: v.string() });
export const Edit = v.object({
  file_path: v.string(),
  old_string: v.string(),
  new_string: v.string(),
  replace_all: v.optional(v.boolean()),
});

/** Past this, finding the shortest diff would hold up the daemon, and all lines are shown as replaced. */
const DIFF_MS = 200;
/** Stands for what a write destroys, which would otherwise look like a mere addition. */
const UNSHOWN = '[All that the file now holds. It is too large to show, unreadable or not text.]\n';

/** Null if there is no such file; undefined if there is something that cannot be compared. */
async function currentText(path: string): Promise<string | null | undefined> {
  const stats = await stat(path).catch(() => null);
  if (!stats) return null;
  if (!stats.isFile() || stats.size > limits.diffedFileBytes) return undefined;
  const text = await readFile(path, 'utf8').catch(() => undefined);
  return text?.includes('\0') ? undefined : text;
}

async function hunksBetween(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: DIFF_MS });
  if (!patch) return wholeFileHunk(before, after);
  return patch.hunks
    .map(
      (hunk) =>
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join('\n')}\n`,
    )
    .join('');
}

export async function writeChange(path: string, { content }: v.InferOutput<typeof Write>): Promise<FileChange> {
  const before = await currentText(path);
  if (typeof before === 'string') return { path, change: 'update', hunks: await hunksBetween(before, content) };
  if (before === null) return { path, change: 'add', hunks: wholeFileHunk('', content) };
  return { path, change: 'update', hunks: wholeFileHunk(UNSHOWN, content) };
}

/** The change in its place in the file, where that can be worked out, and otherwise the two passages alone. */
export async function editChange(path: string, edit: v.InferOutput<typeof Edit>): Promise<FileChange> {
  const { old_string: from, new_string: to, replace_all: everywhere } = edit;
  const before = await currentText(path);
  if (!from || !before?.includes(from)) {
    return { path, change: before === null ? 'add' : 'update', hunks: await hunksBetween(`${from}\n`, `${to}\n`) };
  }
  // Functions, because a replacement string would have its `$&` expanded.
  const after = everywhere ? before.replaceAll(from, () => to) : before.replace(from, () => to);
  return { path, change: 'update', hunks: await hunksBetween(before, after) };
}
