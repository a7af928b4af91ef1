import * as v from 'valibot';
import { describeIssue } from '../../protocol/issues.ts';
import { limits } from '../../protocol/limits.ts';
import { Awaited } from '../../system/awaited.ts';
import { VERSION } from '../../system/installation.ts';
import { Notification, RequestId } from './schemas.ts';

const Reply = v.object({
  id: v.number(),
  result: v.optional(v.unknown()),
  error: v.optional(v.object({ message: v.string() })),
});
const ServerRequest = v.object({ id: RequestId, method: v.string(), params: v.optional(v.unknown()) });
export type ServerRequest = v.InferOutput<typeof ServerRequest>;

/** A stream of these for every word and every line of output, which we would only throw away. */
const UNWANTED = [
  'item/agentMessage/delta',
  'item/plan/delta',
  'item/reasoning/textDelta',
  'item/reasoning/summaryTextDelta',
  'item/commandExecution/outputDelta',
  'item/fileChange/outputDelta',
  'thread/tokenUsage/updated',
  'turn/diff/updated',
];

/** JSON-RPC with one Codex app-server, whatever carries it. */
export class Rpc {
  version = '';
  onNotification?: (notification: Notification) => void;
  onRequest?: (request: ServerRequest) => void;
  readonly #send: (message: object) => void;
  readonly #replies = new Awaited<number, unknown>('Codex');
  #count = 0;
  #closed = false;

  constructor(send: (message: object) => void) {
    this.#send = send;
  }

  async greet(): Promise<void> {
    const params = {
      clientInfo: { name: 'flybridge', version: VERSION },
      capabilities: { experimentalApi: true, optOutNotificationMethods: UNWANTED },
    };
    const { userAgent } = await this.ask(
      'initialize',
      params,
      v.object({ userAgent: v.string() }),
      limits.agentStartMs,
    );
    this.version = /\/(\S+)/.exec(userAgent)?.[1] ?? '';
    this.#send({ method: 'initialized' });
  }

  call(method: string, params: object, milliseconds?: number): Promise<unknown> {
    if (this.#closed) return Promise.reject(new Error('Codex is no longer connected.'));
    const id = ++this.#count;
    const reply = this.#replies.expect(id, milliseconds);
    this.#send({ id, method, params });
    return reply;
  }

  /** A call whose result is read. */
  async ask<T>(method: string, params: object, schema: v.GenericSchema<unknown, T>, milliseconds?: number): Promise<T> {
    const result = v.safeParse(schema, await this.call(method, params, milliseconds));
    if (result.success) return result.output;
    throw new Error(`Flybridge does not understand this Codex's reply to ${method}: ${describeIssue(result.issues)}`);
  }

  reply(id: RequestId, body: { result: object } | { error: { code: number; message: string } }): void {
    this.#send({ id, ...body });
  }

  /** Each message gets its own turn of the event loop, so whoever awaits a reply acts on it before what follows it. */
  receive(message: unknown): void {
    setImmediate(() => this.#closed || this.#dispatch(message));
  }

  close(): void {
    this.#closed = true;
    this.#replies.abandon();
  }

  #dispatch(message: unknown): void {
    if (v.is(ServerRequest, message)) {
      this.onRequest?.(message);
    } else if (v.is(Reply, message)) {
      if (message.error) this.#replies.reject(message.id, new Error(`Codex refused: ${message.error.message}`));
      else this.#replies.resolve(message.id, message.result);
    } else {
      const notification = v.safeParse(Notification, message);
      if (notification.success) this.onNotification?.(notification.output);
    }
  }
}
