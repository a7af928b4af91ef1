// Each kind of request that Codex makes of a person: how to show it, and how to word each answer.
import * as v from 'valibot';
import type { Action, Ask } from '../../core/agent.ts';
import type { Answer } from '../../protocol/app.ts';
import { changesOf } from './items.ts';
import type { ServerRequest } from './rpc.ts';
import type { Item } from './schemas.ts';
import { scriptOf } from './script.ts';

const maybeText = v.nullish(v.string());
const common = {
  threadId: v.string(),
  itemId: v.optional(v.string(), ''),
  startedAtMs: v.optional(v.number()),
  reason: maybeText,
};
const request = <Method extends string, Params extends v.ObjectEntries>(method: Method, params: Params) =>
  v.object({ method: v.literal(method), params: v.object({ ...common, ...params }) });

const KnownRequest = v.variant('method', [
  request('item/commandExecution/requestApproval', {
    kind: maybeText,
    approvalId: maybeText,
    command: maybeText,
    cwd: maybeText,
    networkApprovalContext: v.optional(v.unknown()),
    additionalPermissions: v.optional(v.unknown()),
    availableDecisions: v.nullish(v.array(v.unknown())),
  }),
  request('item/fileChange/requestApproval', { grantRoot: maybeText }),
  request('item/permissions/requestApproval', { permissions: v.looseObject({}) }),
  request('item/tool/requestUserInput', {
    questions: v.array(
      v.object({
        id: v.string(),
        header: v.optional(v.string(), ''),
        question: v.string(),
        isOther: v.optional(v.boolean()),
        isSecret: v.optional(v.boolean()),
        options: v.nullish(v.array(v.object({ label: v.string(), description: v.optional(v.string(), '') })), []),
      }),
    ),
  }),
  request('mcpServer/elicitation/request', {
    serverName: v.string(),
    mode: v.string(),
    message: v.optional(v.string()),
    requestedSchema: v.optional(v.unknown()),
    _meta: v.optional(v.unknown()),
  }),
]);
export type KnownRequest = v.InferOutput<typeof KnownRequest>;

const EmptyForm = v.object({ properties: v.strictObject({}) });
/** Codex's own question before it calls an MCP tool. */
const ToolCall = v.object({
  codex_approval_kind: v.literal('mcp_tool_call'),
  tool_name: v.string(),
  tool_params: v.optional(v.unknown()),
  persist: v.optional(v.unknown()),
});

export function parseRequest(message: ServerRequest): KnownRequest | undefined {
  const result = v.safeParse(KnownRequest, message);
  return result.success ? result.output : undefined;
}

export interface Translation {
  action: Action;
  can?: Partial<Ask['can']>;
  notes?: (string | false | null | undefined)[];
  /** Whether a denial shows as the item ending `declined`, which proves that no other answer came first. */
  declinesItem?: boolean;
  result(answer: Answer): object;
}

const DECISIONS = { allow: 'accept', allow_session: 'acceptForSession', deny: 'decline', answer: 'decline' } as const;
const MCP_RESULTS = {
  allow: { action: 'accept', content: {} },
  allow_session: { action: 'accept', content: {}, _meta: { persist: 'session' } },
  deny: { action: 'decline' },
  answer: { action: 'decline' },
};
const decide = ({ decision }: Answer): object => ({ decision: DECISIONS[decision] });

/** `item` is the one that the request is about, and `alwaysAsks` whether this thread asks even inside its sandbox. */
export function translate({ method, params }: KnownRequest, item: Item | undefined, alwaysAsks: boolean): Translation {
  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const { command, cwd, reason, networkApprovalContext: network, additionalPermissions: extra } = params;
      const plain = command && !network && (params.kind ?? 'command') === 'command';
      const leavesSandbox = Boolean(reason) || Boolean(extra) || !alwaysAsks;
      return {
        action: plain
          ? { kind: 'command', command, cwd: cwd ?? undefined, leavesSandbox, wrapped: true, script: scriptOf(command) }
          : {
              kind: 'tool',
              name: network ? 'the network' : 'a running command',
              input: { network: network ?? undefined, command },
            },
        notes: [Boolean(extra) && `Also asks for: ${JSON.stringify(extra)}`],
        can: {
          allowForSession: params.availableDecisions?.includes('acceptForSession') ? 'the same again' : undefined,
        },
        declinesItem: Boolean(plain) && !params.approvalId,
        result: decide,
      };
    }
    case 'item/fileChange/requestApproval':
      return {
        action: item?.changes ? { kind: 'edit', files: changesOf(item) } : { kind: 'unknown' },
        notes: [
          params.grantRoot && `Also asks to write anywhere under ${params.grantRoot}`,
          !item?.changes && 'Codex did not say what would change.',
        ],
        // What cannot be shown cannot be allowed.
        can: item?.changes ? { allowForSession: 'further changes to these files' } : { allow: false },
        declinesItem: true,
        result: decide,
      };
    case 'item/permissions/requestApproval':
      return {
        action: { kind: 'tool', name: 'more permissions', input: params.permissions },
        can: { allowForSession: 'these permissions' },
        result: ({ decision }) => ({
          permissions: decision === 'deny' ? {} : params.permissions,
          scope: decision === 'allow_session' ? 'session' : 'turn',
        }),
      };
    case 'item/tool/requestUserInput': {
      const secret = params.questions.some(({ isSecret }) => isSecret);
      const questions = params.questions.map(({ id, header, question: text, options, isOther }) => ({
        id,
        header,
        text,
        options,
        multiple: false,
        freeText: isOther === true || options.length === 0,
      }));
      return {
        action: { kind: 'question', questions },
        notes: [secret && 'It asks for a secret. Flybridge logs answers, so give this one in Codex itself.'],
        can: { allow: !secret },
        result: (answer) => ({
          answers: Object.fromEntries(
            answer.decision === 'answer' ? questions.map(({ id }, at) => [id, { answers: answer.choices[at] }]) : [],
          ),
        }),
      };
    }
    case 'mcpServer/elicitation/request': {
      const yesOrNo = params.mode === 'form' && v.is(EmptyForm, params.requestedSchema);
      const { serverName, message, _meta: details } = params;
      const call = yesOrNo && v.is(ToolCall, details) ? details : undefined;
      return {
        action: call
          ? { kind: 'tool', name: `mcp__${serverName}__${call.tool_name}`, input: call.tool_params }
          : { kind: 'tool', name: serverName, input: { message, details: details ?? undefined } },
        notes: [call && message, !yesOrNo && 'It asks for more than a yes or no, which only Codex itself can take.'],
        can: { allow: yesOrNo, allowForSession: [call?.persist].flat().includes('session') ? 'this tool' : undefined },
        result: ({ decision }) => MCP_RESULTS[decision],
      };
    }
  }
}
