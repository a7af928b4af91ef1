import { resolve } from 'node:path';
import * as v from 'valibot';
import type { Action } from '../../core/agent.ts';
import { Edit, editChange, Write, writeChange } from './edits.ts';

const Bash = v.object({ command: v.string(), dangerouslyDisableSandbox: v.optional(v.boolean()) });
const Plan = v.object({ plan: v.optional(v.string()) });
const Read = v.object({ file_path: v.string() });
const Search = v.object({ path: v.optional(v.string()), pattern: v.string() });
const Notebook = v.object({ notebook_path: v.string() });
const Questions = v.object({
  questions: v.array(
    v.object({
      question: v.string(),
      header: v.optional(v.string()),
      multiSelect: v.optional(v.boolean()),
      options: v.array(v.object({ label: v.string(), description: v.optional(v.string()) })),
    }),
  ),
});

/** What a call of one of Claude Code's tools would do. A call that we do not understand is shown as it is. */
export async function actionOf(tool: string, input: unknown, cwd: string): Promise<Action> {
  if (tool === 'Bash' && v.is(Bash, input)) {
    return { kind: 'command', command: input.command, cwd, leavesSandbox: input.dangerouslyDisableSandbox };
  }
  if (tool === 'Write' && v.is(Write, input)) {
    return { kind: 'edit', files: [await writeChange(resolve(cwd, input.file_path), input)] };
  }
  if (tool === 'Edit' && v.is(Edit, input)) {
    return { kind: 'edit', files: [await editChange(resolve(cwd, input.file_path), input)] };
  }
  if (tool === 'ExitPlanMode' && v.is(Plan, input)) {
    return { kind: 'plan', plan: input.plan ?? 'Leave plan mode. No plan was written down.' };
  }
  if (tool === 'AskUserQuestion' && v.is(Questions, input)) {
    const questions = input.questions.map(({ question, header = '', multiSelect = false, options }) => ({
      id: question,
      header,
      text: question,
      options: options.map(({ label, description = '' }) => ({ label, description })),
      multiple: multiSelect,
      freeText: true,
    }));
    return { kind: 'question', questions };
  }
  return { kind: 'tool', name: tool, input, effects: effectsOf(tool, input, cwd) };
}

function effectsOf(tool: string, input: unknown, cwd: string): Extract<Action, { kind: 'tool' }>['effects'] {
  if (tool === 'Read' && v.is(Read, input)) return { reads: [resolve(cwd, input.file_path)] };
  if (tool === 'Grep' && v.is(Search, input)) return { searches: [resolve(cwd, input.path ?? '')] };
  if (tool === 'NotebookEdit' && v.is(Notebook, input)) return { writes: [resolve(cwd, input.notebook_path)] };
  return tool === 'WebFetch' || tool === 'WebSearch' ? { network: true } : undefined;
}
