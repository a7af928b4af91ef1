import * as v from 'valibot';
import type { FileChange } from '../../core/agent.ts';
import { wholeFileHunk } from '../../protocol/hunks.ts';
import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import type { Activity } from '../../protocol/views.ts';
import type { Item } from './schemas.ts';
import { scriptOf } from './script.ts';

const TextPart = v.object({ text: v.string() });

/** Codex gives a diff for an update, and the file's whole text for the other two. */
export function changesOf({ changes = [] }: Item): FileChange[] {
  return changes.map(({ path, diff, kind }) => {
    if (kind.type === 'add') return { path, change: 'add', hunks: wholeFileHunk('', diff) };
    if (kind.type === 'delete') return { path, change: 'delete', hunks: wholeFileHunk(diff, '') };
    const movedTo = kind.move_path ?? undefined;
    const suffix = `\n\nMoved to: ${movedTo}`;
    return { path, change: 'update', movedTo, hunks: diff.endsWith(suffix) ? diff.slice(0, -suffix.length) : diff };
  });
}

function toolLine(item: Item, cwd: string): string | undefined {
  switch (item.type) {
    case 'commandExecution':
      return `$ ${scriptOf(item.command ?? '') ?? item.command}`;
    case 'fileChange':
      return `Edit ${item.changes?.map(({ path }) => path.replace(`${cwd}/`, '')).join(', ')}`;
    case 'webSearch':
      return `Search ${item.query ?? ''}`;
    default:
      return item.tool && [item.server, item.tool].filter(Boolean).join(' ');
  }
}

/** Undefined for an item that has nothing to show, or nothing yet. */
export function activityOf(item: Item, cwd: string): Pick<Activity, 'kind' | 'text'> | undefined {
  if (item.type === 'userMessage') {
    const text = (item.content ?? []).flatMap((part) => (v.is(TextPart, part) ? part.text : [])).join('\n');
    return text ? { kind: 'user', text } : undefined;
  }
  if (item.type === 'agentMessage' || item.type === 'plan')
    return item.text?.trim() ? { kind: 'agent', text: item.text } : undefined;
  const line = toolLine(item, cwd);
  return line ? { kind: 'tool', text: oneLine(line, limits.labelChars) } : undefined;
}
