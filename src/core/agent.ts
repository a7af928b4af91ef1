// All that the core knows of a host, and all that a host can tell the core.
import type { Answer, Command, Image } from '../protocol/app.ts';
import type { AdapterCard } from '../protocol/bus.ts';
import type { Config } from '../protocol/config.ts';
import type { Activity, Question, RequestView, SessionView, SetupPlan, Status } from '../protocol/views.ts';

export interface FileChange {
  path: string;
  change: 'add' | 'update' | 'delete';
  movedTo?: string;
  /** Unified hunks, without file headers. */
  hunks: string;
}

/** What an agent asks to do, in terms that no host owns. */
export type Action =
  | {
      kind: 'command';
      command: string;
      cwd?: string;
      leavesSandbox?: boolean;
      /** The outermost `bash -lc` or the like was put there by the host, not typed by the model. */
      wrapped?: boolean;
      /** Shown in place of `command`, if handing this to the system's shell is all that it does. */
      script?: string;
    }
  | { kind: 'edit'; files: FileChange[] }
  | {
      kind: 'tool';
      name: string;
      input: unknown;
      /** Set by a host that knows all that the tool does. Any other tool may do anything. */
      effects?: { reads?: string[]; searches?: string[]; writes?: string[]; network?: boolean };
    }
  | { kind: 'question'; questions: Question[] }
  | { kind: 'plan'; plan: string }
  | { kind: 'unknown' };

export interface Ask {
  /** Unique in its session, and the same after our restart. */
  key: string;
  action: Action;
  /** The agent's whole input, untouched. */
  input: unknown;
  raisedAt?: number;
  notes?: string[];
  subagent?: string;
  can: RequestView['can'];
  /** Resolves once the agent has taken the answer. */
  respond(answer: Answer): Promise<void>;
}

export type Facts = Partial<
  Pick<SessionView, 'app' | 'title' | 'cwd' | 'mode' | 'effort' | 'efforts' | 'lastMessage' | 'limitation' | 'focusUri'>
>;

export type AgentEvent =
  /** `at` is when the agent says that it happened. A finished turn keeps its `at` over our restarts. */
  | { type: 'state'; status?: Status; at?: number; facts?: Facts }
  | { type: 'activity'; kind: Activity['kind']; text: string; at?: number }
  | { type: 'asked'; ask: Ask }
  /** The request still waits, but only its own terminal can answer it now. */
  | { type: 'out_of_reach'; key: string; why: string }
  /** The agent no longer waits. `inTerminal` says how, when a person answered it there. */
  | { type: 'settled'; key: string; inTerminal?: 'allow' | 'deny' | 'answer' }
  | { type: 'ended' };

export interface Message {
  text: string;
  images: Image[];
}

/**
 * What can be done to one session. Each resolves once the agent has taken the command, rejects with `NoEvidence`
 * when that is not known, and otherwise rejects with the cause and the fix.
 */
export interface Controls {
  send?(message: Message): Promise<void>;
  steer?(message: Message): Promise<void>;
  takesImages?: boolean;
  stop?(): Promise<void>;
  /** Gets one of the session's `efforts`, or `up` or `down` if it lists none. */
  setEffort?(level: string): Promise<void>;
  open?(): Promise<void>;
  newSession?(): Promise<void>;
  /** The core has dropped the session, or another route has taken it over. */
  release?(): void;
}

export class NoEvidence extends Error {}

/** A command that policy forbids, or that this session cannot take. */
export class Refusal extends Error {}

export type StartMode = Extract<Command, { type: 'start' }>['mode'];

export interface Worktree {
  path: string;
  branch: string;
  /** The folder that it stands in for, whose project it belongs to. */
  source: string;
  /** The commit that it began at. */
  base: string;
}

/** What the core wants kept with a session that it starts. A host only passes it on. */
export interface Marks {
  /** The id that a gateway gave it. */
  alias?: string;
  worktree?: Worktree;
}

export interface SessionIdentity extends Marks {
  id: string;
  agent: string;
  app: string;
  origin: SessionView['origin'];
  /** For sessions that we started: kept, so that a resumed session is held to the same mode. */
  startMode?: StartMode;
}

/** A host's hold on one session. It goes inert when the session ends or is opened again. */
export interface SessionHandle {
  report(event: AgentEvent): void;
  setControls(controls: Controls): void;
  setStartMode(mode: StartMode): void;
}

export interface AgentContext {
  /** The session shows with its first `state` event. */
  open(identity: SessionIdentity, controls: Controls): SessionHandle;
  originOf(sessionId: string): SessionView['origin'] | undefined;
  setCard(card: Pick<AdapterCard, 'state' | 'diagnostic' | 'version'>): void;
  config(): Config;
  warn(message: string): void;
}

export interface StartedSession {
  id: string;
  cwd: string;
  mode: StartMode;
  effort?: string;
}

/** Runs sessions as our own children. */
export interface Runner {
  /** Resolves with the new session's id once the agent has the message. */
  start(options: { cwd: string; mode: StartMode; message: Message; marks: Marks }): Promise<string>;
  /** Controls for a session of an earlier run of the daemon. Starts nothing until they are used. */
  adopt(session: StartedSession, handle: SessionHandle): Controls;
  close(): Promise<void>;
}

export interface Setup {
  plan(): Promise<SetupPlan>;
  install(): Promise<void>;
  remove(): Promise<void>;
}

/** One host. Its parts load when first used, so a host that is not in use costs nothing. */
export interface Agent {
  id: string;
  name: string;
  setup(): Promise<Setup>;
  /** Follows the host's own terminals until the returned function is called. */
  watch(context: AgentContext): Promise<() => void>;
  runner?(context: AgentContext): Promise<Runner>;
}
