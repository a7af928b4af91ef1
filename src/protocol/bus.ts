// Bus protocol v0: newline-delimited JSON on a Unix socket.
import * as v from 'valibot';
import { AdapterId, type BusConfig, ConfigUpdate } from './config.ts';
import { limits } from './limits.ts';

export const BUS_VERSION = 0;

const unsigned = v.pipe(v.number(), v.integer(), v.minValue(0));
/** Passed on to other clients, which could not read a larger one back as a whole number. */
const timestamp = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const sessionId = v.pipe(v.string(), v.nonEmpty(), v.maxLength(limits.idChars));
const label = v.pipe(v.string(), v.maxLength(limits.labelChars));
const flag = v.optional(v.boolean(), false);

const BusSession = v.object({
  id: sessionId,
  app: label,
  title: v.optional(v.string(), ''),
  state: v.picklist(['idle', 'thinking', 'working', 'awaiting_approval', 'done', 'error']),
  updated_at_ms: timestamp,
  focus_uri: v.optional(v.nullable(v.pipe(v.string(), v.maxLength(limits.uriChars))), null),
});
export type BusSession = v.InferOutput<typeof BusSession>;
export type BusState = BusSession['state'];

const Capabilities = v.object({
  lifecycle_observation: flag,
  approval_acceptance: flag,
  approval_rejection: flag,
  interrupt: flag,
  new_session: flag,
  focus_open: flag,
  reasoning_effort: flag,
  tty_control: flag,
  mcp_native: flag,
  uri_focus: flag,
});
export type Capabilities = v.InferOutput<typeof Capabilities>;

export function capabilities(offered: Partial<Capabilities>): Capabilities {
  return v.parse(Capabilities, offered);
}

const Hello = v.object({
  type: v.literal('hello'),
  adapter: AdapterId,
  protocol_version: unsigned,
  role: v.optional(v.picklist(['adapter', 'ui']), 'adapter'),
  adapter_version: v.nullish(label),
  capabilities: v.optional(Capabilities, {}),
  /** Extension: a UI that sends this speaks the app protocol for the rest of the connection. */
  app: v.fallback(v.optional(v.object({ user: label, run_by_agent: v.optional(label) })), undefined),
});
export type Hello = v.InferOutput<typeof Hello>;

const Status = v.object({ type: v.literal('status'), session: BusSession });

const BusMessage = v.variant('type', [
  Status,
  v.object({ type: v.literal('bye'), session_id: sessionId }),
  Hello,
  v.object({ type: v.literal('subscribe') }),
  v.object({ type: v.literal('get_config') }),
  v.object({ type: v.literal('set_config'), config: ConfigUpdate }),
  v.object({ type: v.literal('set_adapter_enabled'), adapter_id: AdapterId, enabled: v.boolean() }),
  v.object({ type: v.literal('pair_adapter'), adapter_id: AdapterId, pairing_url: v.string() }),
  v.object({ type: v.literal('forget_adapter'), adapter_id: AdapterId }),
  v.object({
    type: v.literal('ingest_lifecycle'),
    adapter_id: AdapterId,
    session: BusSession,
    ttl_ms: v.nullish(unsigned),
  }),
  v.object({ type: v.literal('activate_agent_key'), index: unsigned, open: flag }),
]);
export type BusMessage = v.InferOutput<typeof BusMessage>;

const FIRST_ISSUE = { abortEarly: true } as const;

/** Nearly every line is a status, which is spared the search among the other types. */
export function parseBusMessage(input: unknown): v.SafeParseResult<typeof Status | typeof BusMessage> {
  const isStatus = (input as { type?: unknown } | null | undefined)?.type === 'status';
  return v.safeParse(isStatus ? Status : BusMessage, input, FIRST_ISSUE);
}

export type BusAction =
  | 'approve'
  | 'reject'
  | 'interrupt'
  | 'new_session'
  | 'open_focused_thread'
  | 'reasoning_effort_up'
  | 'reasoning_effort_down';

export interface LedKey {
  session_id: string | null;
  state: BusState | null;
  color: string | null;
  focused: boolean;
}

export interface LedFrame {
  keys: LedKey[];
  brightness: number;
  paused: boolean;
}

export interface AdapterCard {
  id: string;
  display_name: string;
  kind: 'native' | 'community';
  state: 'disabled' | 'needs_setup' | 'connecting' | 'connected' | 'limited' | 'incompatible' | 'error';
  capabilities: Capabilities;
  version?: string;
  last_activity_ms?: number;
  diagnostic: string;
}

export interface BusSnapshot {
  sessions: BusSession[];
  focused_session_id: string | null;
  agent_key_session_ids: (string | null)[];
  agent_key_led_frame: LedFrame;
  device_connected: boolean;
  device_name: string;
  config: BusConfig;
  adapters: AdapterCard[];
}

export type BusEvent =
  | { kind: 'session_upserted'; session: BusSession }
  | { kind: 'session_removed'; session_id: string }
  | { kind: 'focus_changed'; session_id: string | null }
  | { kind: 'agent_keys_changed'; session_ids: (string | null)[]; led_frame: LedFrame }
  | { kind: 'device_changed'; connected: boolean; name: string }
  | { kind: 'config_changed'; config: BusConfig }
  | { kind: 'adapters_changed'; adapters: AdapterCard[] };

export type BusReply =
  | { type: 'action'; session_id: string; action: BusAction }
  | { type: 'config'; config: BusConfig }
  | { type: 'config_error'; message: string }
  | { type: 'adapter_operation'; adapter_id: string; ok: boolean; message: string }
  | { type: 'snapshot'; snapshot: BusSnapshot }
  | { type: 'event'; event: BusEvent };
