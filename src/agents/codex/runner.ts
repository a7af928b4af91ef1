import type { AgentContext, Controls, Runner, SessionHandle, StartedSession } from '../../core/agent.ts';
import { limits } from '../../protocol/limits.ts';
import { checkFolderExists, waitForOrphans } from '../../system/children.ts';
import { Conversation } from './conversation.ts';
import { identityOf } from './host.ts';
import { launchServer } from './private-server.ts';
import { checkReadOnly, readOnlyOverrides } from './read-only.ts';
import { Opened } from './schemas.ts';
import { Server } from './server.ts';
import type { Thread } from './thread.ts';
import { setEffort, startTurn } from './turns.ts';

const METHOD_NOT_FOUND = -32601;

interface Running {
  server: Server;
  end(): Promise<void>;
}

/** Runs the sessions that we start in one private Codex server, which lives only while a thread is loaded in it. */
export class CodexRunner implements Runner {
  readonly #context: AgentContext;
  readonly #ourFolder: string;
  readonly #handles = new WeakMap<Conversation, SessionHandle>();
  #running?: Promise<Running>;
  #ended: Promise<void> = Promise.resolve();
  #users = 0;
  #closed = false;

  constructor(context: AgentContext, ourFolder: string) {
    this.#context = context;
    this.#ourFolder = ourFolder;
  }

  start({ cwd, mode, message, marks }: Parameters<Runner['start']>[0]): Promise<string> {
    return this.#withServer(async (server) => {
      const overrides = await this.#overrides(server, { cwd, mode });
      const opened = await server.rpc.ask('thread/start', overrides, Opened, limits.agentStartMs);
      if (mode === 'read_only') checkReadOnly(opened.settings);
      const identity = { ...identityOf(opened.thread.id, 'started'), ...marks, startMode: mode };
      const handle = this.#context.open(identity, {});
      const conversation = this.#conversation({ id: identity.id, cwd, mode }, handle);
      handle.setControls(conversation.controls);
      const thread = await server.attach(opened.thread, conversation);
      thread.overrides = overrides;
      thread.adopt(opened);
      await startTurn(thread, message, mode === 'plan' ? 'plan' : undefined);
      return identity.id;
    });
  }

  adopt(saved: StartedSession, handle: SessionHandle): Controls {
    const conversation = this.#conversation(saved, handle);
    conversation.knownUpTo = Date.now();
    return conversation.controls;
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#endServer();
  }

  #conversation(saved: StartedSession, handle: SessionHandle): Conversation {
    let loading: Promise<Thread> | undefined;
    const conversation: Conversation = new Conversation(handle, async () => {
      checkFolderExists(saved.cwd);
      loading ??= this.#withServer((server) => this.#load(server, saved, conversation)).finally(
        () => (loading = undefined),
      );
      return loading;
    });
    this.#handles.set(conversation, handle);
    return conversation;
  }

  async #load(server: Server, saved: StartedSession, conversation: Conversation): Promise<Thread> {
    const id = saved.id.slice('codex:'.length);
    const [loaded] = conversation.threads;
    const thread =
      loaded ?? (await server.attach({ id, cwd: saved.cwd, preview: '', status: { type: 'idle' } }, conversation));
    try {
      if (!loaded) thread.overrides = await this.#overrides(server, saved);
      await thread.catchUp();
      if (saved.mode === 'read_only') checkReadOnly(thread.settings);
      if (saved.effort && !thread.settings?.effort) await setEffort(thread, saved.effort);
      return thread;
    } catch (error) {
      if (!loaded) server.unload(id);
      if (!String(error).includes('active writer')) throw error;
      if (await waitForOrphans()) return this.#load(server, saved, conversation);
      throw new Error('This session is open in another Codex. Use it there, or close that first.');
    }
  }

  async #overrides({ rpc }: Server, { cwd, mode }: Pick<StartedSession, 'cwd' | 'mode'>): Promise<object> {
    if (mode === 'read_only') return { cwd, ...(await readOnlyOverrides(rpc, cwd, this.#ourFolder)) };
    const { codex_approval_policy: approvalPolicy, codex_sandbox: sandbox } = this.#context.config();
    return { cwd, approvalPolicy, sandbox, approvalsReviewer: 'user' };
  }

  async #withServer<T>(use: (server: Server) => Promise<T>): Promise<T> {
    if (this.#closed) throw new Error('Flybridge is stopping.');
    this.#users++;
    try {
      this.#running ??= this.#launch();
      return await use((await this.#running).server);
    } finally {
      this.#users--;
      await this.#endIfUnused();
    }
  }

  async #launch(): Promise<Running> {
    await this.#ended;
    const { rpc, exited, end } = await launchServer();
    let complaint: string | undefined;
    const server = new Server(rpc, {
      found: () => undefined,
      lost: (conversation, thread) => {
        if (thread.isRunning && !this.#closed) {
          const handle = this.#handles.get(conversation);
          handle?.report({
            type: 'activity',
            kind: 'error',
            text: `Codex ended unexpectedly: ${complaint ?? 'it closed the thread'}`,
          });
          handle?.report({ type: 'state', status: 'error' });
        }
        void this.#endIfUnused();
      },
      // Left unanswered, it would wait for ever.
      unhandled: ({ id }) =>
        rpc.reply(id, { error: { code: METHOD_NOT_FOUND, message: 'Flybridge does not support this.' } }),
      warn: this.#context.warn,
    });
    void exited.then((why) => {
      complaint = why;
      server.close();
    });
    return { server, end };
  }

  async #endIfUnused(): Promise<void> {
    const current = this.#running;
    const running = await current?.catch(() => undefined);
    if (current === this.#running && this.#users === 0 && (!running || running.server.isEmpty)) void this.#endServer();
  }

  #endServer(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (running) this.#ended = running.then(({ end }) => end()).catch(() => {});
    return this.#ended;
  }
}
