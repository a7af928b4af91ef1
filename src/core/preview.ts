import { limits } from '../protocol/limits.ts';
import { clip, head, visible } from '../protocol/text.ts';
import type { Action, Ask, FileChange } from './agent.ts';

export interface Description {
  readonly heading: string;
  /** What the preview is made from. */
  readonly summary: string;
  readonly preview: string;
  readonly previewWasCut: boolean;
  readonly detail: string;
  readonly notes: string[];
}

const verbs = { add: 'Create', update: 'Edit', delete: 'Delete' } as const;

/** Puts a request into words. Paths inside `cwd` are shown relative to it. */
export function describe({ action, notes = [] }: Ask, cwd: string | undefined): Description {
  const { heading, summary, detail } = words(action, cwd);
  const context = action.kind === 'command' ? commandNotes(action, cwd) : [];
  return {
    heading: clip(heading, limits.labelChars),
    summary,
    ...fitPreview(summary),
    detail,
    notes: [...notes, ...context].map((note) => clip(note, limits.noteChars)),
  };
}

function words(action: Action, cwd: string | undefined): { heading: string; summary: string; detail: string } {
  switch (action.kind) {
    case 'command': {
      const detail = action.script ?? action.command;
      return { heading: 'Run a command', summary: `$ ${detail}`, detail };
    }
    case 'edit': {
      const lines = action.files.map((file) => changeLine(file, cwd));
      return {
        heading: (lines.length === 1 && lines[0]) || `Change ${lines.length} files`,
        summary: lines.join('\n'),
        detail: action.files.map((file) => unifiedDiff(file, cwd)).join(''),
      };
    }
    case 'tool':
      return {
        heading: `Use ${action.name}`,
        summary: `${action.name} ${JSON.stringify(action.input ?? {})}`,
        detail: JSON.stringify(action.input ?? {}, null, 2),
      };
    case 'question': {
      const text = action.questions.map((question) => question.text).join('\n');
      const heading =
        action.questions.length === 1 ? 'Answer a question' : `Answer ${action.questions.length} questions`;
      return { heading, summary: text, detail: text };
    }
    case 'plan': {
      const firstLine = /[^\s#].*/.exec(action.plan)?.[0] ?? '';
      return { heading: 'Approve a plan', summary: `Plan: ${clip(firstLine, limits.labelChars)}`, detail: action.plan };
    }
    case 'unknown':
      return { heading: 'Approve a request', summary: 'Waiting for approval. The agent gives no details.', detail: '' };
  }
}

function commandNotes(action: Extract<Action, { kind: 'command' }>, cwd: string | undefined): string[] {
  const notes = [];
  if (action.cwd !== undefined && action.cwd !== cwd) notes.push(`Runs in ${shown(action.cwd, cwd)}`);
  if (action.leavesSandbox) notes.push('Runs outside the sandbox');
  return notes;
}

/** A line break in a file's name must not pass for another line of the list or the diff. */
function shown(path: string, cwd: string | undefined): string {
  const relative = cwd !== undefined && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path;
  return relative.replaceAll('\n', '⟨U+000A⟩');
}

function changeLine({ path, change, movedTo }: FileChange, cwd: string | undefined): string {
  return movedTo ? `Move ${shown(path, cwd)} to ${shown(movedTo, cwd)}` : `${verbs[change]} ${shown(path, cwd)}`;
}

function unifiedDiff({ path, change, movedTo, hunks }: FileChange, cwd: string | undefined): string {
  const before = change === 'add' ? '/dev/null' : shown(path, cwd);
  const after = change === 'delete' ? '/dev/null' : shown(movedTo ?? path, cwd);
  return `--- ${before}\n+++ ${after}\n${hunks}${hunks === '' || hunks.endsWith('\n') ? '' : '\n'}`;
}

/** What is too long shows its start and its end, since the end of a command is where a surprise would be put. */
export function fitPreview(
  summary: string,
  wholeLength = summary.length,
): Pick<Description, 'preview' | 'previewWasCut'> {
  const most = limits.previewChars;
  const start = visible(head(summary, most + 2));
  if (start.length <= most) return { preview: start, previewWasCut: false };
  const marker = `\n[… cut: ${wholeLength} characters in all …]\n`;
  const side = Math.floor((most - marker.length) / 2);
  const end = visible(summary.slice(-side))
    .slice(-side)
    .replace(/^\p{Cs}/u, '');
  return { preview: head(start, side) + marker + end, previewWasCut: true };
}
