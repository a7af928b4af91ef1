// A permission prompt and its answer. The hook and the stream protocol carry the same shapes.
import * as v from 'valibot';
import type { Action, Ask } from '../../core/agent.ts';
import type { Answer } from '../../protocol/app.ts';
import { actionOf } from './actions.ts';

/** Passed through as it is. An object schema would copy it, and leave out keys such as `constructor`. */
export const ToolInput = v.custom<Record<string, unknown>>((input) => typeof input === 'object' && input !== null);

export interface Prompt {
  tool: string;
  input: Record<string, unknown>;
  suggestions?: unknown[];
  cwd: string;
}

export type Decision =
  | { behavior: 'allow'; updatedInput?: Record<string, unknown>; updatedPermissions?: object[] }
  | { behavior: 'deny'; message: string };

const Grant = v.variant('type', [
  v.object({
    type: v.literal('addRules'),
    behavior: v.literal('allow'),
    rules: v.array(v.object({ toolName: v.string(), ruleContent: v.optional(v.string()) })),
  }),
  v.object({ type: v.literal('addDirectories'), directories: v.array(v.string()) }),
  v.object({ type: v.literal('setMode'), mode: v.literal('acceptEdits') }),
]);
type Grant = v.InferOutput<typeof Grant>;

/** Of what Claude Code suggests, the narrowest that would stop it asking again. */
function grantsOf({ suggestions = [] }: Prompt): Grant[] {
  const grants = suggestions.filter((suggestion) => v.is(Grant, suggestion));
  return grants.some(({ type }) => type === 'addRules') ? grants.filter(({ type }) => type !== 'setMode') : grants;
}

function describeGrant(grant: Grant): string {
  if (grant.type === 'setMode') return 'all edits';
  if (grant.type === 'addDirectories') return `access to ${grant.directories.join(', ')}`;
  return grant.rules
    .map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName))
    .join(', ');
}

function decisionFor(prompt: Prompt, action: Action, answer: Answer): Decision {
  switch (answer.decision) {
    case 'deny':
      return {
        behavior: 'deny',
        message: answer.note ? `The user denied this, and said: ${answer.note}` : 'The user denied this.',
      };
    case 'answer': {
      const questions = action.kind === 'question' ? action.questions : [];
      const answers = Object.fromEntries(questions.map(({ id }, at) => [id, answer.choices[at]?.join(', ')]));
      return { behavior: 'allow', updatedInput: { ...prompt.input, answers } };
    }
    case 'allow':
      // Without its input, a tool that needs a person, such as ExitPlanMode, keeps its dialog open.
      return { behavior: 'allow', updatedInput: prompt.input };
    case 'allow_session': {
      // Left as suggested, a rule would be saved in the project's settings for good.
      const updatedPermissions = grantsOf(prompt).map((grant) => ({ ...grant, destination: 'session' }));
      return { behavior: 'allow', updatedInput: prompt.input, updatedPermissions };
    }
  }
}

/** `deliver` resolves once Claude Code has taken the decision. */
export async function askOf(prompt: Prompt, deliver: (decision: Decision) => Promise<void>): Promise<Omit<Ask, 'key'>> {
  const action = await actionOf(prompt.tool, prompt.input, prompt.cwd);
  const grants = action.kind === 'question' || action.kind === 'plan' ? [] : grantsOf(prompt);
  const { description, replace_all: everywhere } = prompt.input;
  return {
    action,
    input: prompt.input,
    notes: [
      ...(action.kind === 'command' && typeof description === 'string' ? [description] : []),
      ...(action.kind === 'edit' && everywhere === true ? ['Replaces every occurrence'] : []),
    ],
    can: { allow: true, deny: true, note: true, allowForSession: grants.map(describeGrant).join(' and ') || undefined },
    respond: (answer) => deliver(decisionFor(prompt, action, answer)),
  };
}
