// The app protocol: a snapshot, numbered changes, commands with outcomes, and paged fetches.
import * as v from 'valibot';
import { AdapterId } from './config.ts';
import { limits } from './limits.ts';
import type {
  Activity,
  LogEntry,
  MachineView,
  Outcome,
  RequestView,
  SentCommand,
  SessionView,
  SetupPlan,
} from './views.ts';

const id = v.pipe(v.string(), v.nonEmpty(), v.maxLength(limits.idChars));
const index = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const prose = (most: number) => v.pipe(v.string(), v.maxLength(most, `is longer than ${most} characters`));
const instruction = v.pipe(
  prose(limits.instructionChars),
  v.check((text) => text.trim() !== '', 'is empty'),
);

const Image = v.object({
  mediaType: v.picklist(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  base64: v.pipe(
    v.string(),
    v.maxLength(Math.ceil(limits.imageBytes / 3) * 4, `is larger than ${limits.imageBytes / 2 ** 20} MiB`),
    v.regex(/^[A-Za-z0-9+/]+={0,2}$/, 'is not base64'),
  ),
});
export type Image = v.InferOutput<typeof Image>;

const images = v.optional(v.pipe(v.array(Image), v.maxLength(limits.images, `at most ${limits.images} fit`)), []);

const Answer = v.variant('decision', [
  v.object({ decision: v.literal('allow') }),
  v.object({ decision: v.literal('allow_session') }),
  v.object({ decision: v.literal('deny'), note: v.optional(prose(limits.noteChars)) }),
  /** For each question in order: the labels chosen, or the person's own words. */
  v.object({ decision: v.literal('answer'), choices: v.array(v.array(prose(limits.noteChars))) }),
]);
export type Answer = v.InferOutput<typeof Answer>;

const Command = v.variant('type', [
  v.object({ type: v.literal('answer'), requestId: id, answer: Answer }),
  v.object({
    type: v.literal('start'),
    agent: AdapterId,
    /** Absolute, or beginning with `~/`. Give this or `projectId`; through a gateway, only `projectId`. */
    cwd: v.optional(v.pipe(v.string(), v.maxLength(limits.uriChars))),
    projectId: v.optional(id),
    text: instruction,
    images,
    /** `plan` begins in the agent's plan mode. */
    mode: v.optional(v.picklist(['normal', 'read_only', 'plan']), 'normal'),
    /** Work in a new git worktree, on a branch of its own. */
    worktree: v.optional(v.boolean()),
  }),
  v.object({
    type: v.literal('send'),
    sessionId: id,
    text: instruction,
    images,
    /** What to do if a turn is running. `auto` steers where the session can, and otherwise queues. */
    mode: v.optional(v.picklist(['auto', 'steer', 'queue']), 'auto'),
  }),
  v.object({ type: v.literal('unqueue'), sessionId: id, messageId: index }),
  v.object({ type: v.literal('stop'), sessionId: id }),
  /** `up`, `down`, or one of the session's levels. */
  v.object({ type: v.literal('effort'), sessionId: id, to: id }),
  v.object({ type: v.literal('open'), sessionId: id }),
  v.object({ type: v.literal('new_session'), sessionId: id }),
  /** Takes a finished turn out of the inbox. `statusSince` names the turn, so that a newer one stays. */
  v.object({ type: v.literal('seen'), sessionId: id, statusSince: index }),
  /** Drops a session that we started from the list. The agent keeps its transcript. */
  v.object({ type: v.literal('forget'), sessionId: id }),
  v.object({ type: v.literal('connect'), host: AdapterId, connected: v.boolean() }),
  /** The folder is absolute, or begins with `~/`. */
  v.object({ type: v.literal('add_project'), folder: v.pipe(v.string(), v.maxLength(limits.uriChars)) }),
  v.object({ type: v.literal('remove_project'), projectId: id }),
  /** Reads the config again, and looks afresh at a host whose set-up has been changed from outside. */
  v.object({ type: v.literal('refresh'), host: AdapterId }),
  /** Only for a machine with `plainV1`. `approvalSeconds` is from 30 to 3600. */
  v.object({ type: v.literal('policy'), autoApproveTierA: v.boolean(), approvalSeconds: index }),
]);
export type Command = v.InferOutput<typeof Command>;
export type CommandInput = v.InferInput<typeof Command>;

const Query = v.variant('type', [
  v.object({ type: v.literal('activity'), sessionId: id, after: v.optional(index, 0) }),
  v.object({ type: v.literal('detail'), requestId: id, offset: index }),
  v.object({
    type: v.literal('log'),
    before: v.optional(index),
    limit: v.optional(v.pipe(index, v.maxValue(limits.logPageEntries)), 50),
  }),
  v.object({ type: v.literal('setup'), host: AdapterId }),
  v.object({ type: v.literal('sign_in_link') }),
]);
export type Query = v.InferOutput<typeof Query>;
export type QueryInput = v.InferInput<typeof Query>;

export interface Pages {
  activity: Activity[];
  /** The next piece of a request's `detail`. */
  detail: string;
  /** Newest first. */
  log: LogEntry[];
  setup: SetupPlan;
  sign_in_link: string;
}

export const ClientMessage = v.variant('type', [
  v.object({ type: v.literal('subscribe') }),
  v.object({
    type: v.literal('command'),
    id: index,
    /** Random, such as a UUID. Through a gateway, a command sent again with its key acts once and has one outcome. */
    key: v.optional(v.pipe(v.string(), v.regex(/^[\w-]{16,64}$/, 'is not 16 to 64 letters, digits or hyphens'))),
    command: Command,
  }),
  v.object({ type: v.literal('fetch'), id: index, query: Query }),
]);
export type ClientMessage = v.InferInput<typeof ClientMessage>;

export interface Snapshot {
  machine: MachineView;
  sessions: SessionView[];
  /** Oldest first. */
  requests: RequestView[];
  /** Through a gateway: the newest commands, oldest first. */
  commands?: SentCommand[];
}

/** Whole records that replace or join those held, and the ids of those that are gone. */
export interface Changes {
  machine?: MachineView;
  sessions: SessionView[];
  requests: RequestView[];
  removedSessions: string[];
  removedRequests: string[];
  commands?: SentCommand[];
}

export type ServerMessage =
  | { type: 'snapshot'; number: number; snapshot: Snapshot }
  /** Numbered on from the snapshot. After a gap, subscribe again. */
  | { type: 'changes'; number: number; changes: Changes }
  | { type: 'outcome'; id: number; outcome: Outcome }
  | { type: 'page'; id: number; page: Pages[keyof Pages] }
  | { type: 'error'; id?: number; message: string };
