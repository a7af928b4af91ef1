import * as v from 'valibot';
import type { Message } from '../../../core/agent.ts';
import { limits } from '../../../protocol/limits.ts';
import { Awaited } from '../../../system/awaited.ts';
import { JsonChild } from '../../../system/children.ts';
import { type Decision, ToolInput } from '../permission.ts';

const ARGUMENTS = [
  ...['--print', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
  ...['--permission-prompt-tool', 'stdio', '--replay-user-messages'],
];

const Content = v.union([v.string(), v.array(v.looseObject({ type: v.string(), text: v.optional(v.string()) }))]);

const Reply = v.object({
  type: v.literal('control_response'),
  response: v.object({ request_id: v.string(), error: v.optional(v.string()), response: v.optional(v.unknown()) }),
});
const Receipt = v.variant('type', [
  v.object({ type: v.literal('command_lifecycle'), command_uuid: v.string() }),
  v.object({ type: v.literal('user'), isReplay: v.literal(true), uuid: v.string() }),
]);
const Request = v.object({ type: v.literal('control_request'), request_id: v.string() });

const StreamEvent = v.variant('type', [
  v.object({
    type: v.literal('system'),
    subtype: v.string(),
    state: v.optional(v.unknown()),
    permissionMode: v.optional(v.string()),
  }),
  v.object({
    type: v.literal('assistant'),
    parent_tool_use_id: v.nullish(v.string()),
    message: v.object({ content: Content }),
  }),
  v.object({
    type: v.literal('result'),
    is_error: v.boolean(),
    result: v.optional(v.string()),
    errors: v.optional(v.array(v.string())),
    terminal_reason: v.nullish(v.string()),
  }),
  v.object({ type: v.literal('control_cancel_request'), request_id: v.string() }),
  v.object({
    ...Request.entries,
    request: v.object({
      subtype: v.literal('can_use_tool'),
      tool_name: v.string(),
      input: ToolInput,
      permission_suggestions: v.optional(v.array(v.unknown())),
      suppress_always_allow_rule: v.optional(v.boolean()),
      agent_id: v.optional(v.string()),
    }),
  }),
]);
export type StreamEvent = v.InferOutput<typeof StreamEvent>;

interface StreamOptions {
  program: string;
  args: string[];
  cwd: string;
  onEvent(event: StreamEvent): void;
  onExit(complaint: string): void;
}

/** One headless Claude Code process, and its stream-json protocol. */
export class Stream {
  /** Why the process ended, once it has. */
  complaint?: string;
  readonly #child: JsonChild;
  readonly #replies = new Awaited<string, unknown>('Claude Code');
  #count = 0;

  constructor({ program, args, cwd, onEvent, onExit }: StreamOptions) {
    this.#child = new JsonChild(program, [...ARGUMENTS, ...args], {
      cwd,
      // An entry point inherited from a terminal would register this process as one.
      env: { CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1', CLAUDE_CODE_ENTRYPOINT: undefined },
      onMessage: (message) => this.#receive(message, onEvent),
      onExit: (complaint) => {
        this.complaint = complaint;
        this.#replies.abandon();
        onExit(complaint);
      },
    });
  }

  control(request: { subtype: string } & Record<string, unknown>, milliseconds?: number): Promise<unknown> {
    const id = `flybridge-${++this.#count}`;
    return this.#exchange(id, { type: 'control_request', request_id: id, request }, milliseconds);
  }

  /** During a turn, this joins it after the running tool. */
  async say({ text, images }: Message): Promise<void> {
    const uuid = crypto.randomUUID();
    const pictures = images.map(({ mediaType, base64 }) => ({
      type: 'image',
      source: { type: 'base64', media_type: mediaType, data: base64 },
    }));
    const message = { role: 'user', content: [...pictures, { type: 'text', text }] };
    // Taken for a command, it could change the user's settings, or swap the conversation for one that we cannot resume.
    const asText = text.trimStart().startsWith('/') && { client_composed: true };
    await this.#exchange(
      uuid,
      { type: 'user', uuid, message, parent_tool_use_id: null, ...asText },
      limits.agentStartMs,
    );
  }

  /** Claude Code echoes a decision once it has taken it. */
  async decide(requestId: string, decision: Decision): Promise<void> {
    const response = { subtype: 'success', request_id: requestId, response: decision };
    await this.#exchange(requestId, { type: 'control_response', response });
  }

  end(): Promise<void> {
    return this.#child.end();
  }

  #exchange(id: string, message: object, milliseconds?: number): Promise<unknown> {
    const reply = this.#replies.expect(id, milliseconds);
    this.#child.send(message);
    return reply;
  }

  #receive(message: unknown, onEvent: (event: StreamEvent) => void): void {
    if (v.is(Reply, message)) {
      const { request_id: id, error, response } = message.response;
      if (error === undefined) this.#replies.resolve(id, response);
      else this.#replies.reject(id, new Error(`Claude Code refused: ${error}`));
    } else if (v.is(Receipt, message)) {
      this.#replies.resolve(message.type === 'user' ? message.uuid : message.command_uuid, undefined);
    } else if (v.is(StreamEvent, message)) {
      if (message.type === 'control_cancel_request')
        this.#replies.reject(message.request_id, new Error('Claude Code had just withdrawn it.'));
      onEvent(message);
    } else if (v.is(Request, message)) {
      // Left unanswered, it would wait for ever.
      const response = { subtype: 'error', request_id: message.request_id, error: 'Flybridge does not support this.' };
      this.#child.send({ type: 'control_response', response });
    }
  }
}
