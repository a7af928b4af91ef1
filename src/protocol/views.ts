// What a machine shows of itself in the app protocol. Text in these is as the agent gave it, except where noted.
import type { AdapterCard, BusSession, BusState } from './bus.ts';

/** `done` and `error` describe the last turn; `stopped` means that it was interrupted. */
export type Status = 'idle' | 'thinking' | 'working' | 'waiting' | 'done' | 'stopped' | 'error';

export const statusLabels: Record<Status, string> = {
  idle: 'Idle',
  thinking: 'Thinking',
  working: 'Working',
  waiting: 'Waiting',
  done: 'Done',
  stopped: 'Stopped',
  error: 'Failed',
};

export function isMidTurn(status: Status): boolean {
  return status === 'thinking' || status === 'working' || status === 'waiting';
}

export function busState(status: Status): BusState {
  if (status === 'waiting') return 'awaiting_approval';
  return status === 'stopped' ? 'idle' : status;
}

export function busSession(
  session: Pick<SessionView, 'id' | 'app' | 'title' | 'status' | 'updatedAt' | 'focusUri'>,
): BusSession {
  return {
    id: session.id,
    app: session.app,
    title: session.title,
    state: busState(session.status),
    updated_at_ms: session.updatedAt,
    focus_uri: session.focusUri ?? null,
  };
}

export interface Workspace {
  /** The session's own working tree: its git root, else its folder. */
  root: string;
  /** The main working tree, which a repository's worktrees share. Sessions are grouped by it. */
  project: string;
  name: string;
  branch?: string;
}

/** What can be done to one session at this moment. */
export interface Abilities {
  /** Take a message: a new turn when idle, else into the queue. */
  send: boolean;
  steer: boolean;
  images: boolean;
  stop: boolean;
  effort: boolean;
  open: boolean;
  newSession: boolean;
  forget: boolean;
}

export interface SessionView {
  id: string;
  /** The adapter id: `claude`, `codex`, or a bus adapter's own. */
  agent: string;
  app: string;
  origin: 'terminal' | 'started' | 'adapter';
  /** Empty until the first prompt. */
  title: string;
  status: Status;
  statusSince: number;
  updatedAt: number;
  focusUri?: string;
  cwd?: string;
  workspace?: Workspace;
  /** The registered project that it is in. Without one, no gateway hears of it. */
  projectId?: string;
  /** The permission mode in a few words, and whether the agent asks before it acts. */
  mode?: { label: string; asks: boolean };
  effort?: string;
  /** The levels on offer, lowest first. */
  efforts?: string[];
  /** The start of the agent's latest message, or of the error that ended its turn. Markdown. */
  lastMessage?: string;
  /** What this session cannot do that others can, and why. */
  limitation?: string;
  /** A finished or failed turn that nobody has looked at: it belongs in the inbox. */
  unseen: boolean;
  queued: { id: number; text: string }[];
  /** The number of the newest activity entry. When it changes, there is more to fetch. */
  activityCount: number;
  can: Abilities;
}

export interface Activity {
  number: number;
  at: number;
  /** `user` and `agent` are Markdown; the others are one line of text. */
  kind: 'user' | 'agent' | 'tool' | 'notice' | 'error';
  text: string;
}

export type Tier = 'A' | 'B' | 'C';

export type Hint =
  | 'touchesOutsideProject'
  | 'networkAccess'
  | 'destructive'
  | 'gitPush'
  | 'packageInstall'
  | 'secretsTouch'
  | 'productionHint';

export interface Rating {
  tier: Tier;
  hints: Record<Hint, boolean>;
  /** Why, in short phrases for people. */
  reasons: string[];
  /** For Tier C: the hints that make it so. Absent if something that has no hint does too. */
  gravestHints?: Hint[];
}

export interface Question {
  id: string;
  header: string;
  text: string;
  options: { label: string; description: string }[];
  multiple: boolean;
  /** Whether an answer in the person's own words is taken. */
  freeText: boolean;
}

export interface RequestView extends Rating {
  /** Through a gateway it holds the preview's hash, so an answer reaches only the text that was shown. */
  id: string;
  sessionId: string;
  /** `unknown` is a bus adapter's waiting session, of which nothing more is known. */
  kind: 'command' | 'edit' | 'tool' | 'question' | 'plan' | 'unknown';
  createdAt: number;
  /** When a plain v1 bridge stops waiting for an answer. */
  expiresAt?: number;
  /** Such as "Run a command" or "Edit src/app.ts". */
  heading: string;
  /** Bounded, with hidden characters already spelled out. */
  preview: string;
  /**
   * The start of the whole thing: a command, a unified diff (`edit`), JSON (`tool`) or Markdown (`plan`).
   * When it is shorter than `detailLength`, the rest is fetched.
   */
  detail: string;
  detailLength: number;
  /** The agent's own reason, and anything else that changes the meaning, such as another working folder. */
  notes: string[];
  questions?: Question[];
  /** The subagent that asks, if it is not the main one. */
  subagent?: string;
  can: {
    allow: boolean;
    deny: boolean;
    /** Whether a note reaches the agent with a denial. */
    note: boolean;
    /** Present where the agent offers a standing grant: what it would cover. */
    allowForSession?: string;
  };
  /** Why it cannot be answered here. */
  limitation?: string;
}

export interface HostView extends AdapterCard {
  /** Whether Flybridge can start sessions of this host. */
  startable: boolean;
}

/** A folder that a gateway may reach, with its git worktrees. */
export interface ProjectView {
  id: string;
  name: string;
  root?: string;
}

export interface LinkView {
  /** `down` is retried. `stopped` is not, until its cause is mended. */
  state: 'unpaired' | 'connecting' | 'connected' | 'down' | 'stopped';
  gateway?: string;
  /** Why it is down, and the fix. */
  detail?: string;
}

export interface MachineView {
  name: string;
  version: string;
  /** The daemon's process id. */
  pid: number;
  home: string;
  deskUrl: string;
  appearance: 'system' | 'light' | 'dark';
  /** Sample sessions only: nothing runs. */
  demo: boolean;
  hosts: HostView[];
  projects: ProjectView[];
  link: LinkView;
  /** Things that the owner must fix, such as a broken config file. */
  problems: string[];
  /**
   * Present when a gateway translates for a plain v1 bridge, which trusts that gateway. Such a machine has no `pid`,
   * `home` or `deskUrl` (0 and empty), takes 8,000 characters and no GIF in a message, and has no plan mode. v1 cannot
   * ask for the policy, so that is absent until it has been set from here.
   */
  plainV1?: { policy?: { autoApproveTierA: boolean; approvalSeconds: number } };
}

/** Whether a host is on this machine, and what connecting or disconnecting it would change. */
export interface SetupPlan {
  /** Present when it is missing or signed out: the fix. */
  problem?: string;
  installed: boolean;
  connect: string[];
  disconnect: string[];
}

export interface Outcome {
  /** `unknown`: it was sent, and the agent gave no evidence of having taken it. Never retried. */
  status: 'done' | 'failed' | 'unknown';
  message: string;
  /** Set on a failure that is a matter of policy or ability, which trying again would not mend. */
  refused?: true;
  /** Set by `add_project`. */
  projectId?: string;
  /** Set by a `start` that made a git worktree. */
  worktree?: { path: string; branch: string };
  /** Set by `start`. */
  sessionId?: string;
  /** Set by `send`. */
  delivered?: 'new_turn' | 'steered' | 'queued';
}

/** A command as a gateway recorded it, so that a page that was reloaded still shows how it went. */
export interface SentCommand {
  key: string;
  at: number;
  /** As in the log. */
  action: string;
  sessionId?: string;
  requestId?: string;
  /** What the person typed, or the preview that they answered. */
  detail: string;
  /** Absent while it is sent and not yet acknowledged. A late acknowledgement replaces `unknown`. */
  outcome?: Outcome;
}

export interface LogEntry {
  id: number;
  at: number;
  /** Such as `allow`, `deny`, `answer`, `start`, `send` or `stop`. */
  action: string;
  who: string;
  /** `desk`, `cli`, `bus`, `terminal`, or `daemon` for what it does by itself. */
  door: string;
  sessionId?: string;
  requestId?: string;
  detail: string;
  outcome: Outcome['status'];
  message: string;
}
