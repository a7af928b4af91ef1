import * as v from 'valibot';
import { messageOf } from '../../protocol/text.ts';
import type { Conversation } from './conversation.ts';
import { parseRequest } from './requests.ts';
import type { Rpc, ServerRequest } from './rpc.ts';
import { type Model, Models, type Notification, ThreadInfo } from './schemas.ts';
import { Thread } from './thread.ts';

export interface ServerOwner {
  /** A main thread that we have not attached. Returns its conversation, if it is to be followed. */
  found(info: ThreadInfo): Conversation | undefined;
  /** A main thread has been unloaded, or the whole server has gone. */
  lost(conversation: Conversation, thread: Thread): void;
  /** A request that we cannot show. */
  unhandled(request: ServerRequest): void;
  warn(message: string): void;
}

/** Helpers of Codex's own, such as the one that writes titles, are nobody's session. */
function isHelper({ ephemeral, source }: ThreadInfo): boolean {
  return ephemeral === true || v.is(v.object({ subAgent: v.unknown() }), source);
}

/** The threads of one Codex server, each tied to the conversation that it belongs to. */
export class Server {
  readonly rpc: Rpc;
  readonly #owner: ServerOwner;
  readonly #threads = new Map<string, { thread: Thread; conversation: Conversation }>();
  readonly #ignored = new Set<string>();
  readonly #models: Promise<Model[]>;

  constructor(rpc: Rpc, owner: ServerOwner) {
    this.rpc = rpc;
    this.#owner = owner;
    rpc.onNotification = (notification) => this.#notify(notification);
    rpc.onRequest = (request) => this.#request(request);
    this.#models = rpc.ask('model/list', { includeHidden: true }, Models).then(
      ({ data }) => data,
      () => [],
    );
  }

  get isEmpty(): boolean {
    return this.#threads.size === 0;
  }

  /** Finds the threads that were there before we connected. */
  async findLoaded(): Promise<void> {
    const { data } = await this.rpc.ask('thread/loaded/list', {}, v.object({ data: v.array(v.string()) }));
    await Promise.all(data.map((id) => this.#look(id)));
  }

  async attach(info: ThreadInfo, conversation: Conversation): Promise<Thread> {
    const thread = new Thread(this.rpc, info, conversation);
    this.#threads.set(info.id, { thread, conversation });
    conversation.threads.push(thread);
    conversation.models = await this.#models;
    return thread;
  }

  close(): void {
    this.rpc.close();
    for (const id of this.#threads.keys()) this.unload(id);
  }

  async #look(threadId: string): Promise<void> {
    try {
      await this.#consider((await this.rpc.ask('thread/read', { threadId }, v.object({ thread: ThreadInfo }))).thread);
    } catch (error) {
      this.#owner.warn(`could not follow thread ${threadId}: ${messageOf(error)}`);
    }
  }

  async #consider(info: ThreadInfo): Promise<void> {
    const { id, parentThreadId: parent } = info;
    if (parent && !this.#threads.has(parent)) await this.#look(parent);
    if (this.#threads.has(id) || info.status.type === 'notLoaded') return;
    const conversation = parent
      ? this.#threads.get(parent)?.conversation
      : isHelper(info)
        ? undefined
        : this.#owner.found(info);
    if (isHelper(info) && !conversation) this.#ignored.add(id);
    if (!conversation) return;
    const thread = await this.attach(info, conversation);
    conversation.threadChanged(thread);
    if (!info.ephemeral) await thread.catchUp();
  }

  #notify(notification: Notification): void {
    if (notification.method === 'thread/started') {
      this.#consider(notification.params.thread).catch((error) => this.#owner.warn(messageOf(error)));
      return;
    }
    const { method, params } = notification;
    const known = this.#threads.get(params.threadId);
    if (method === 'thread/closed' || (method === 'thread/status/changed' && params.status.type === 'notLoaded')) {
      if (!known?.thread.isJoining) this.unload(params.threadId);
    } else if (method === 'serverRequest/resolved') {
      known?.conversation.approvals.resolve(params.requestId);
    } else if (known) {
      known.thread.take(notification);
    } else if (method === 'thread/status/changed' && !this.#ignored.has(params.threadId)) {
      // A terminal has resumed an old thread, which is not announced as started.
      void this.#look(params.threadId);
    }
  }

  #request(message: ServerRequest): void {
    const request = parseRequest(message);
    const known = request && this.#threads.get(request.params.threadId);
    if (known) known.conversation.approvals.raise(known.thread, message.id, request, message.params);
    else this.#owner.unhandled(message);
  }

  unload(id: string): void {
    const known = this.#threads.get(id);
    this.#ignored.delete(id);
    this.#threads.delete(id);
    if (!known) return;
    const { thread, conversation } = known;
    const [main, ...subagents] = conversation.threads;
    if (thread === main) for (const subagent of subagents) this.unload(subagent.id);
    conversation.drop(thread);
    if (thread === main) this.#owner.lost(conversation, thread);
  }
}
