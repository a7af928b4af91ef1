// Turns the rows of a conversation into activity. The mod shares some of it, so it uses nothing of Node.
import { limits } from '../../protocol/limits.ts';
import { clip, oneLine } from '../../protocol/text.ts';
import type { Activity } from '../../protocol/views.ts';

export interface Block {
  type: string;
  text?: string;
  name?: string;
  input?: unknown;
}

export type Entry = Pick<Activity, 'kind' | 'text'>;

const SUBJECT_FIELDS = ['command', 'file_path', 'notebook_path', 'url', 'query', 'pattern', 'description'];

/** The argument that says most about a call. */
export function subjectOf(input: unknown): string {
  const fields = (input ?? {}) as Record<string, unknown>;
  const subject = SUBJECT_FIELDS.map((name) => fields[name]).find((value) => typeof value === 'string');
  return oneLine(subject ?? '', limits.labelChars);
}

export function isInterruption({ text }: Block): boolean {
  return text?.startsWith('[Request interrupted by user') ?? false;
}

/** Claude Code speaks to itself in the user's role too, inside tags. */
function isTyped(block: Block): boolean {
  return (
    !isInterruption(block) &&
    !/^\s*<(system-reminder|task-notification|command-|local-command-|bash-)/.test(block.text ?? '')
  );
}

export function entriesOf(role: string | undefined, content: string | Block[], cwd = ''): Entry[] {
  const blocks: Block[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  return blocks.flatMap((block): Entry[] => {
    if (block.type === 'tool_use') {
      const subject = subjectOf(block.input);
      const short = cwd && subject.startsWith(`${cwd}/`) ? subject.slice(cwd.length + 1) : subject;
      return [{ kind: 'tool', text: block.name === 'Bash' ? `$ ${subject}` : `${block.name} ${short}`.trim() }];
    }
    if (block.type !== 'text' || !block.text?.trim()) return [];
    const text = clip(block.text, limits.activityEntryChars);
    if (role === 'assistant') return [{ kind: 'agent', text }];
    return role === 'user' && isTyped(block) ? [{ kind: 'user', text }] : [];
  });
}
