import * as v from 'valibot';
import type { AgentContext, Controls, Message, SessionHandle, StartedSession } from '../../../core/agent.ts';
import { limits } from '../../../protocol/limits.ts';
import { messageOf, oneLine } from '../../../protocol/text.ts';
import { Awaited } from '../../../system/awaited.ts';
import { waitForOrphans } from '../../../system/children.ts';
import { entriesOf } from '../conversation.ts';
import { EFFORTS } from '../efforts.ts';
import { modeOf } from '../host.ts';
import { askOf, type Decision } from '../permission.ts';
import { findClaude, isSignedOut, NOT_INSTALLED, SIGNED_OUT } from '../program.ts';
import { readRegistry } from '../registry.ts';
import { Stream, type StreamEvent } from './stream.ts';

/** The tools are taken away, not forbidden: a mode alone gives way to the user's allow rules. */
const READ_ONLY = [
  '--permission-mode',
  'dontAsk',
  '--tools',
  'Read,Grep,Glob',
  '--strict-mcp-config',
  '--disallowedTools',
  'mcp__*',
];
/** After an interrupt, anything that still runs is a background agent, and only ending the process stops that. */
const WIND_DOWN_MS = 3000;

const Applied = v.object({ applied: v.object({ model: v.string(), effort: v.nullish(v.string()) }) });
const Models = v.object({
  models: v.array(
    v.object({ resolvedModel: v.optional(v.string()), supportedEffortLevels: v.optional(v.array(v.string())) }),
  ),
});

export interface Pool {
  /** Told when this session's process has begun, fallen idle or ended. */
  update(session: Headless): void;
}

/** A Claude Code session that we started. It has a process only while it is in use, and resumes in a new one. */
export class Headless {
  /** When its process fell idle. Undefined while it works, or has none. */
  idleSince?: number;
  readonly #context: AgentContext;
  readonly #pool: Pool;
  readonly #session: SessionHandle;
  readonly #saved: StartedSession;
  readonly #idle = new Awaited<'idle'>('Claude Code');
  readonly #asked = new Set<string>();
  #stream?: Stream;
  #exited: Promise<void> = Promise.resolve();
  #resumes: boolean;
  #running = false;
  #outcome: 'done' | 'stopped' | 'error' = 'done';
  #latest = '';

  constructor(context: AgentContext, pool: Pool, session: SessionHandle, saved: StartedSession, resumes: boolean) {
    this.#context = context;
    this.#pool = pool;
    this.#session = session;
    this.#saved = saved;
    this.#resumes = resumes;
  }

  get hasProcess(): boolean {
    return this.#stream !== undefined;
  }

  readonly controls: Controls = {
    takesImages: true,
    send: (message) => this.send(message),
    steer: (message) => this.send(message),
    stop: () => this.#stop(),
    setEffort: (level) => this.#setEffort(level),
    release: () => void this.endProcess(),
  };

  async send(message: Message): Promise<void> {
    this.idleSince = undefined;
    const stream = this.#stream ?? (await this.#launch(message));
    this.#pool.update(this);
    this.#setRunning();
    this.#session.report({ type: 'activity', kind: 'user', text: message.text });
    await stream.say(message);
  }

  endProcess(): Promise<void> {
    const stream = this.#stream;
    this.#stream = undefined;
    this.idleSince = undefined;
    if (stream) this.#exited = stream.end().then(() => this.#pool.update(this));
    return this.#exited;
  }

  async #launch(first: Message): Promise<Stream> {
    const { id, cwd, mode, effort } = this.#saved;
    const nativeId = id.slice('claude:'.length);
    const program = findClaude();
    if (!program) throw new Error(NOT_INSTALLED);
    await this.#exited;
    while ([...readRegistry().values()].some(({ sessionId }) => sessionId === nativeId)) {
      if (await waitForOrphans()) continue;
      throw new Error('This session is open in another Claude Code. Use it there, or close that first.');
    }

    const permissionMode = mode === 'plan' ? 'plan' : this.#context.config().claude_permission_mode;
    const args = [
      ...(this.#resumes ? ['--resume', nativeId] : ['--session-id', nativeId]),
      ...(mode === 'read_only' ? READ_ONLY : ['--permission-mode', permissionMode]),
      ...(effort ? ['--effort', effort] : []),
    ];
    let complaint: string | undefined;
    const stream: Stream = new Stream({
      program,
      args,
      cwd,
      onEvent: (event) => this.#stream === stream && this.#take(event, stream),
      onExit: (why) => {
        complaint = why;
        if (this.#stream === stream) this.#crashed(why);
      },
    });
    this.#stream = stream;
    this.#pool.update(this);

    const greeting = stream.control({ subtype: 'initialize' }, limits.agentStartMs);
    const [hello, signedOut] = await Promise.all([greeting.catch((error: Error) => error), isSignedOut(program)]);
    if (signedOut || hello instanceof Error) {
      await this.endProcess();
      throw new Error(signedOut ? SIGNED_OUT : `Claude Code did not start: ${hello instanceof Error && complaint}`);
    }
    const { applied } = await this.#settings(stream);
    const model = v.is(Models, hello) ? hello.models.find((each) => each.resolvedModel === applied?.model) : undefined;
    const facts = {
      cwd,
      effort: applied?.effort ?? undefined,
      efforts: model?.supportedEffortLevels ?? (applied?.effort ? EFFORTS : []),
      mode: this.#modeOf(permissionMode === 'manual' ? 'default' : permissionMode),
      ...(!this.#resumes && { title: oneLine(first.text, limits.derivedTitleChars) }),
    };
    if (this.#stream !== stream) throw new Error(`Claude Code did not start: ${complaint ?? 'it was stopped.'}`);
    this.#resumes = true;
    this.#session.report({ type: 'state', status: 'working', facts });
    return stream;
  }

  async #settings(stream: Stream): Promise<Partial<v.InferOutput<typeof Applied>>> {
    const reply = await stream.control({ subtype: 'get_settings' }).catch(() => undefined);
    return v.is(Applied, reply) ? reply : {};
  }

  #modeOf(name: string): ReturnType<typeof modeOf> {
    if (this.#saved.mode === 'read_only') return { label: 'Read-only', asks: true };
    const plansStrictly = name === 'plan' && this.#context.config().claude_permission_mode === 'manual';
    return plansStrictly ? { label: 'Plan', asks: true } : modeOf(name);
  }

  #take(event: StreamEvent, stream: Stream): void {
    switch (event.type) {
      case 'system':
        if (event.permissionMode) this.#changeMode(event.permissionMode);
        if (event.subtype === 'session_state_changed' && event.state === 'idle') this.#endTurn(this.#outcome);
        else if (event.subtype === 'session_state_changed') this.#setRunning();
        break;
      case 'assistant':
        if (event.parent_tool_use_id) break;
        for (const entry of entriesOf('assistant', event.message.content, this.#saved.cwd)) {
          this.#latest = entry.text;
          this.#session.report({ type: 'activity', ...entry });
        }
        break;
      case 'result': {
        // An interrupt is reported as an error too.
        const stopped = event.terminal_reason?.startsWith('aborted');
        this.#outcome = stopped ? 'stopped' : event.is_error ? 'error' : 'done';
        const text = event.result ?? event.errors?.join('\n') ?? 'The turn failed.';
        if (this.#outcome === 'error' && text !== this.#latest)
          this.#session.report({ type: 'activity', kind: 'error', text });
        break;
      }
      case 'control_request':
        void this.#ask(event, stream);
        break;
      case 'control_cancel_request':
        this.#settle(event.request_id);
        break;
    }
  }

  async #ask(
    { request_id: key, request }: Extract<StreamEvent, { type: 'control_request' }>,
    stream: Stream,
  ): Promise<void> {
    const { tool_name: tool, input, permission_suggestions: suggested, suppress_always_allow_rule: onlyOnce } = request;
    const deliver = async (decision: Decision): Promise<void> => {
      if (decision.behavior === 'allow' && tool === 'ExitPlanMode') decision.updatedPermissions = this.#afterPlan();
      await stream.decide(key, decision);
      this.#asked.delete(key);
    };
    this.#asked.add(key);
    try {
      const ask = await askOf({ tool, input, suggestions: onlyOnce ? [] : suggested, cwd: this.#saved.cwd }, deliver);
      const subagent = request.agent_id && 'subagent';
      if (this.#asked.has(key)) this.#session.report({ type: 'asked', ask: { ...ask, key, subagent } });
    } catch (error) {
      await deliver({ behavior: 'deny', message: `Flybridge could not show this: ${messageOf(error)}` }).catch(
        () => {},
      );
    }
  }

  /** An approved plan goes on in the configured mode, whatever the user's terminals default to. */
  #afterPlan(): object[] {
    const mode = this.#context.config().claude_permission_mode;
    return [{ type: 'setMode', mode: mode === 'manual' ? 'default' : mode, destination: 'session' }];
  }

  #changeMode(name: string): void {
    if (this.#saved.mode !== 'read_only') {
      this.#saved.mode = name === 'plan' ? 'plan' : 'normal';
      this.#session.setStartMode(this.#saved.mode);
    }
    this.#session.report({ type: 'state', facts: { mode: this.#modeOf(name) } });
  }

  #settle(key: string): void {
    this.#asked.delete(key);
    this.#session.report({ type: 'settled', key });
  }

  #setRunning(): void {
    this.#running = true;
    this.idleSince = undefined;
    this.#session.report({ type: 'state', status: 'working' });
  }

  #endTurn(status: 'done' | 'stopped' | 'error'): void {
    if (!this.#running) return;
    this.#running = false;
    this.#session.report({ type: 'state', status });
    for (const key of this.#asked) this.#settle(key);
    this.#idle.resolve('idle');
    if (this.#stream) this.idleSince = Date.now();
    this.#pool.update(this);
  }

  #crashed(complaint: string): void {
    void this.endProcess();
    if (this.#running)
      this.#session.report({ type: 'activity', kind: 'error', text: `Claude Code ended unexpectedly: ${complaint}` });
    this.#endTurn('error');
  }

  async #stop(): Promise<void> {
    const idle = this.#idle.expect('idle', WIND_DOWN_MS);
    this.#outcome = 'stopped';
    this.#stream?.control({ subtype: 'interrupt', cancel_queued: true }).catch(() => {});
    await idle.catch(async () => {
      await this.endProcess();
      this.#endTurn('stopped');
    });
  }

  async #setEffort(effort: string): Promise<void> {
    const stream = this.#stream;
    if (stream) {
      await stream.control({ subtype: 'apply_flag_settings', settings: { effortLevel: effort } });
      // It reports success for a level that it ignores.
      const { applied } = await this.#settings(stream);
      if (applied && applied.effort !== effort) throw new Error(`Claude Code keeps its effort at ${applied.effort}.`);
    }
    this.#saved.effort = effort;
    this.#session.report({ type: 'state', facts: { effort } });
  }
}
