// What the plugin and the daemon say to each other, as HTTP on a Unix socket. The plugin takes only types from here.
import * as v from 'valibot';
import { ToolInput } from '../permission.ts';

const Dialog = v.object({
  id: v.string(),
  fingerprint: v.string(),
  shownAt: v.number(),
  /** A closed one turns `allowed` or `refused` once the mod has seen what became of its call. */
  state: v.picklist(['open', 'closed', 'allowed', 'refused']),
});
/** A dialog that Claude Code has drawn for a tool call. */
export type Dialog = v.InferOutput<typeof Dialog>;

/** POST /report. Each holds the whole state, so one that is lost, or a daemon that restarts, misses nothing. */
export const Report = v.object({
  /** One load of the mod. It outlasts a session: /clear begins another in the same process. */
  instance: v.string(),
  sessionId: v.string(),
  cwd: v.string(),
  transcriptPath: v.string(),
  mode: v.optional(v.string()),
  /** The effort as last set, if it is known. The transcript says what was used. */
  effort: v.object({ level: v.optional(v.string()), setAt: v.number(), byUs: v.boolean() }),
  status: v.string(),
  waitingFor: v.optional(v.string()),
  /** When it last stopped waiting, which ended every prompt that the main agent had raised by then. */
  waitEndedAt: v.number(),
  /** After Esc, Claude Code takes no message from a plugin until the person has sent one. */
  heldByEsc: v.boolean(),
  /** The start of the first prompt that the mod saw. The transcript has it too, but later. */
  firstPrompt: v.optional(v.string()),
  turnIsRunning: v.boolean(),
  lastTurn: v.optional(
    v.object({
      outcome: v.picklist(['done', 'stopped', 'error']),
      endedAt: v.number(),
      answer: v.optional(v.string()),
    }),
  ),
  /** The latest ones, oldest first. At most the last is open. */
  dialogs: v.array(Dialog),
  /** When Claude Code last took a hook's decision, by subagent id, and by "" for the main agent. */
  decidedAt: v.record(v.string(), v.number()),
  results: v.array(v.object({ id: v.string(), error: v.optional(v.string()) })),
});
export type Report = v.InferOutput<typeof Report>;

/** A subagent's prompt that a hook is holding. */
export interface Offer {
  tag: string;
  what: string;
  agentId: string;
  hookPid: number;
}

export type Instruction =
  | { type: 'submit'; text: string; steer: boolean }
  | { type: 'stop' }
  | { type: 'effort'; level: string }
  | ({ type: 'offer' } & Offer);

/** The reply to POST /poll is a list of these. One that was held up, as by Ctrl+Z, is dropped after its deadline. */
export type Order = Instruction & { id: string; deadline: number };

/** POST /prompt, held open until there is a decision. */
export const HookCall = v.object({
  /** Made by the hook, which sends the same again after a restart of the daemon. */
  key: v.string(),
  raisedAt: v.number(),
  /** Whether an earlier daemon has acknowledged it. */
  held: v.boolean(),
  pid: v.pipe(v.number(), v.integer(), v.minValue(2)),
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
  held?: true;
  decision?: object;
}
