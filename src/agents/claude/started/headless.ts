import type { AgentContext, Controls, Message, SessionHandle, StartedSession } from '../../../core/agent.ts';
import { limits } from '../../../protocol/limits.ts';
import { oneLine } from '../../../protocol/text.ts';
import { Awaited } from '../../../system/awaited.ts';
import { checkFolderExists } from '../../../system/children.ts';
import { entriesOf } from '../conversation.ts';
import { modeOf } from '../host.ts';
import { findClaude, NOT_INSTALLED } from '../program.ts';
import { appliedSettings, argumentsFor, checkNotOpenElsewhere, greet } from './launch.ts';
import { Requests } from './requests.ts';
import { Stream, type StreamEvent } from './stream.ts';

/** After an interrupt, anything that still runs is a background agent, and only ending the process stops that. */
const WIND_DOWN_MS = 3000;

/** The mode that its command line calls `manual` is `default` everywhere else. */
function nativeMode(name: string): string {
  return name === 'manual' ? 'default' : name;
}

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
  readonly #requests: Requests;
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
    this.#requests = new Requests(session, saved.cwd, () => nativeMode(context.config().claude_permission_mode));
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
    checkFolderExists(this.#saved.cwd);
    const beginsTurn = !this.#running;
    this.idleSince = undefined;
    const stream = this.#stream ?? (await this.#launch(message));
    this.#pool.update(this);
    this.#setRunning();
    this.#session.report({ type: 'activity', kind: 'user', text: message.text });
    try {
      await stream.say(message);
    } catch (error) {
      // It would otherwise show as working for ever.
      if (beginsTurn && this.#stream === stream) this.#fail('Claude Code stopped responding, and was ended.');
      throw error;
    }
  }

  endProcess(): Promise<void> {
    const stream = this.#stream;
    this.#stream = undefined;
    this.idleSince = undefined;
    if (stream) this.#exited = stream.end().then(() => this.#pool.update(this));
    return this.#exited;
  }

  async #launch(first: Message): Promise<Stream> {
    const { cwd, mode } = this.#saved;
    const program = findClaude();
    if (!program) throw new Error(NOT_INSTALLED);
    await this.#exited;
    await checkNotOpenElsewhere(this.#saved);

    const permissionMode = mode === 'plan' ? 'plan' : this.#context.config().claude_permission_mode;
    const stream: Stream = new Stream({
      program,
      args: argumentsFor(this.#saved, permissionMode, this.#resumes),
      cwd,
      onEvent: (event) => this.#stream === stream && this.#take(event, stream),
      onExit: (why) => this.#stream === stream && this.#fail(`Claude Code ended unexpectedly: ${why}`),
    });
    this.#stream = stream;
    this.#pool.update(this);

    const efforts = await greet(stream, program).catch(async (error) => {
      await this.endProcess();
      throw error;
    });
    if (this.#stream !== stream) throw new Error(`Claude Code did not start: ${stream.complaint ?? 'it was stopped.'}`);
    const facts = {
      cwd,
      ...efforts,
      mode: this.#modeOf(nativeMode(permissionMode)),
      ...(!this.#resumes && { title: oneLine(first.text, limits.derivedTitleChars) }),
    };
    this.#resumes = true;
    this.#session.report({ type: 'state', status: 'working', facts });
    return stream;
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
        void this.#requests.raise(event, stream);
        break;
      case 'control_cancel_request':
        this.#requests.withdraw(event.request_id);
        break;
    }
  }

  #changeMode(name: string): void {
    if (this.#saved.mode !== 'read_only') {
      this.#saved.mode = name === 'plan' ? 'plan' : 'normal';
      this.#session.setStartMode(this.#saved.mode);
    }
    this.#session.report({ type: 'state', facts: { mode: this.#modeOf(name) } });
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
    this.#requests.withdrawAll();
    this.#idle.resolve('idle');
    if (this.#stream) this.idleSince = Date.now();
    this.#pool.update(this);
  }

  #fail(text: string): void {
    void this.endProcess();
    if (this.#running) this.#session.report({ type: 'activity', kind: 'error', text });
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
      const applied = await appliedSettings(stream);
      if (applied && applied.effort !== effort) throw new Error(`Claude Code keeps its effort at ${applied.effort}.`);
    }
    this.#saved.effort = effort;
    this.#session.report({ type: 'state', facts: { effort } });
  }
}
