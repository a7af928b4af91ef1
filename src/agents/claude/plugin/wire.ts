// What the plugin and the daemon say to each other, as HTTP on a Unix socket. The plugin takes only types from here.
import * as v from 'valibot';
import { ToolInput } from '../permission.ts';

const Call = v.object({
  id: v.string(),
  tool: v.string(),
  subject: v.string(),
  agentId: v.optional(v.string()),
  checkedAt: v.number(),
  /** Claude Code has drawn its own dialog for it. */
  shown: v.boolean(),
});
/** A tool call that has been checked and has not begun, so that a prompt may be about it. */
export type Call = v.InferOutput<typeof Call>;

/** POST /report. Each holds the whole state, so one that is lost, or a daemon that restarts, misses nothing. */
export const Report = v.object({
  /** One load of the mod. It outlasts a session: /clear begins another in the same process. */
  instance: v.string(),
  sessionId: v.string(),
  cwd: v.string(),
  transcriptPath: v.optional(v.string()),
  mode: v.optional(v.string()),
  /** Null for a model that has no effort. */
  effort: v.nullish(v.string()),
  status: v.string(),
  waitingFor: v.optional(v.string()),
  turnStartedAt: v.optional(v.number()),
  lastTurn: v.optional(v.object({ outcome: v.picklist(['done', 'stopped', 'error']), endedAt: v.number() })),
  calls: v.array(Call),
  /** The latest calls to leave `calls`. `cancelled` is anything but a run or a person's own no. */
  closed: v.array(v.object({ id: v.string(), how: v.picklist(['ran', 'rejected', 'cancelled', 'unknown']) })),
  /** The activity that follows entry number `activityAfter`. */
  activityAfter: v.number(),
  activity: v.array(
    v.object({
      number: v.number(),
      at: v.number(),
      kind: v.picklist(['user', 'agent', 'tool', 'notice', 'error']),
      text: v.string(),
    }),
  ),
  results: v.array(v.object({ id: v.string(), error: v.optional(v.string()) })),
});
export type Report = v.InferOutput<typeof Report>;

export interface ReportReply {
  /** The number of the last activity entry that the daemon has. */
  activityUpTo: number;
}

export type Instruction =
  | { type: 'submit'; text: string; steer: boolean }
  | { type: 'stop' }
  | { type: 'effort'; level: string }
  /** A subagent's prompt is being held by the hook in this process. */
  | { type: 'offer'; callId: string; hookPid: number };

/** The reply to POST /poll is a list of these. One that was held up, as by Ctrl+Z, is dropped after its deadline. */
export type Order = Instruction & { id: string; deadline: number };

/** POST /prompt, held open until there is a decision. */
export const HookCall = v.object({
  /** Made by the hook, which sends the same again after a restart of the daemon. */
  key: v.string(),
  raisedAt: v.number(),
  pid: v.pipe(v.number(), v.integer(), v.minValue(2)),
  /** From the daemon's earlier `held`. */
  callId: v.optional(v.string()),
  payload: v.object({
    session_id: v.string(),
    cwd: v.string(),
    tool_name: v.string(),
    tool_input: ToolInput,
    permission_mode: v.optional(v.string()),
    permission_suggestions: v.optional(v.array(v.unknown())),
    agent_id: v.optional(v.string()),
    agent_type: v.optional(v.string()),
  }),
});
export type HookCall = v.InferOutput<typeof HookCall>;

/** The lines of the reply. One with neither field means: leave it to the terminal. */
export interface HookReply {
  held?: { callId?: string };
  decision?: object;
}
