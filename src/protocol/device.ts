// Device protocol v1: signed commands and events between a bridge and a gateway.
import * as v from 'valibot';
import type { Hint } from './views.ts';

export const DEVICE_VERSION = 1;

const second = 1000;
const minute = 60 * second;

/** Every number that the protocol fixes. */
export const device = {
  frameBytes: 256 * 1024,
  /** Not in the protocol, whose deepest frame has six levels. */
  frameDepth: 32,
  instructionChars: 8000,
  attachments: 4,
  attachmentBytes: 50 * 1024 * 1024,
  attachmentMs: 15 * second,
  previewChars: 1500,
  summaryChars: 2000,
  taskSummaryChars: 500,
  sessionNameChars: 120,
  projectNameChars: 80,
  ackMessageChars: 500,
  helloSessions: 100,
  clockSkewMs: 2 * minute,
  commandLifeMs: 15 * minute,
  /** From `issuedAt`, and so longer than any command can live. */
  nonceMs: 16 * minute,
  resendMs: 30 * second,
  upgradeMs: 10 * second,
  handshakeMs: 20 * second,
  heartbeatMs: 20 * second,
  silenceMs: 60 * second,
  backoffMs: { first: second, most: minute, rateLimited: minute, replaced: 5 * minute },
  pairing: { requestMs: 15 * second, retriesMs: [500, 1000], pollMs: 2 * second, totalMs: 10 * minute, failures: 5 },
  approvalSeconds: { least: 30, usual: 600, most: 3600 },
} as const;

export const closeCodes = { replaced: 4000, handshakeFailed: 4001, tooOld: 4002 } as const;

/** Refusals that no retry can mend. */
export const FATAL_REFUSALS = ['revoked', 'bad_signature', 'device_mismatch', 'protocol_version'] as const;

/** v1 has no status for a command that may have taken effect. Our bridge fails it with these words in the message. */
export const UNKNOWN_OUTCOME = 'outcome is unknown';

export type IdPrefix = 'usr' | 'dev' | 'proj' | 'ses' | 'cmd' | 'apr' | 'att';

export const idOf = (prefix: IdPrefix) =>
  v.pipe(v.string(), v.regex(new RegExp(`^${prefix}_[0-9a-f]{32}$`), `is not a ${prefix}_ id`));

const text = (least: number, most: number) => v.pipe(v.string(), v.minLength(least), v.maxLength(most));
const integer = (least: number, most: number) => v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));

const TIME = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?(Z|[+-]([01]\d|2[0-3]):?[0-5]\d)$/;

function isTime(time: string): boolean {
  const day = TIME.exec(time)?.[1];
  // Date.parse would take 30 February for a day in March.
  return day !== undefined && new Date(day).toJSON()?.startsWith(day) === true;
}

const Time = v.pipe(v.string(), v.check(isTime, 'is not an ISO 8601 time with a zone'));
const Hash = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/, 'is not a SHA-256 in lower-case hex'));
export const PublicKey = v.pipe(v.string(), v.regex(/^[\w-]{43}$/, 'is not an Ed25519 key in base64url'));
export const KeySet = v.record(text(1, 32), PublicKey);
export type KeySet = v.InferOutput<typeof KeySet>;

export const PROVIDERS = ['claude', 'codex'] as const;
const Provider = v.picklist(PROVIDERS);
export type Provider = v.InferOutput<typeof Provider>;

const Attachment = v.object({
  attachmentId: idOf('att'),
  downloadUrl: v.pipe(v.string(), v.url('is not a URL')),
  sha256: Hash,
  sizeBytes: integer(1, device.attachmentBytes),
  mimeType: v.picklist(['image/png', 'image/jpeg', 'image/heic', 'image/webp']),
  expiresAt: Time,
});
export type Attachment = v.InferOutput<typeof Attachment>;

const { least, usual, most } = device.approvalSeconds;
export const Policy = v.object({
  smartApprovalsTierA: v.optional(v.boolean(), false),
  approvalTimeoutSeconds: v.optional(integer(least, most), usual),
});
export type Policy = v.InferOutput<typeof Policy>;

const instruction = {
  sessionId: idOf('ses'),
  instruction: text(1, device.instructionChars),
  attachments: v.optional(v.pipe(v.array(Attachment), v.maxLength(device.attachments)), []),
};

/** An object schema alone would take a list for an object. */
const payloadOf = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.pipe(
    v.custom<object>((input) => !Array.isArray(input), 'is not an object'),
    v.object(entries),
  );

const command = <Type extends string, Entries extends v.ObjectEntries>(type: Type, payload: Entries) =>
  v.object({
    version: v.literal(DEVICE_VERSION),
    commandId: idOf('cmd'),
    userId: idOf('usr'),
    deviceId: idOf('dev'),
    issuedAt: Time,
    expiresAt: Time,
    nonce: text(16, 128),
    idempotencyKey: text(8, 128),
    type: v.literal(type),
    payload: payloadOf(payload),
  });

export const CommandBody = v.variant('type', [
  command('device.probe', {}),
  command('project.list', {}),
  command('project.remove', { projectId: idOf('proj') }),
  command('agent.start_session', {
    ...instruction,
    provider: Provider,
    projectId: idOf('proj'),
    displayName: v.optional(text(0, device.sessionNameChars)),
    readOnly: v.optional(v.boolean(), false),
  }),
  command('agent.send_instruction', {
    ...instruction,
    mode: v.optional(v.picklist(['auto', 'steer', 'queue']), 'auto'),
  }),
  command('agent.stop_session', { sessionId: idOf('ses') }),
  command('agent.get_status', { sessionId: v.optional(idOf('ses')) }),
  command('agent.respond_to_approval', {
    approvalId: idOf('apr'),
    sessionId: idOf('ses'),
    providerRequestId: text(1, 200),
    previewHash: Hash,
    decision: v.picklist(['allow', 'deny']),
  }),
  command('settings.sync_public_policy', Policy.entries),
]);
export type CommandBody = v.InferOutput<typeof CommandBody>;
export type CommandPayload<Type extends CommandBody['type']> = Extract<CommandBody, { type: Type }>['payload'];

export const Envelope = v.object({
  keyId: text(1, 32),
  signature: v.pipe(v.string(), v.nonEmpty()),
  body: CommandBody,
});

const SessionSummary = v.object({
  sessionId: idOf('ses'),
  projectId: idOf('proj'),
  provider: Provider,
  status: v.picklist([
    'idle',
    'starting',
    'working',
    'waiting_for_user',
    'waiting_for_approval',
    'completed',
    'failed',
    'stopped',
    'offline',
    'unknown',
  ]),
  displayName: v.optional(text(0, device.sessionNameChars)),
  taskSummary: v.optional(text(0, device.taskSummaryChars)),
  activeTurn: v.optional(v.boolean(), false),
  startedAt: Time,
  updatedAt: Time,
  endedAt: v.optional(Time),
});
export type SessionSummary = v.InferOutput<typeof SessionSummary>;

export function isLive({ status }: Pick<SessionSummary, 'status'>): boolean {
  return status === 'starting' || status === 'working' || status.startsWith('waiting');
}

export const maybeText = v.optional(v.string());

const ProjectSummary = v.object({
  projectId: idOf('proj'),
  displayName: text(1, device.projectNameChars),
  aliases: v.optional(v.pipe(v.array(text(1, 40)), v.maxLength(10)), []),
  repoHint: v.optional(v.object({ host: maybeText, name: maybeText, defaultBranch: maybeText })),
});
export type ProjectSummary = v.InferOutput<typeof ProjectSummary>;

const AgentStatus = v.object({
  provider: Provider,
  mode: v.string(),
  installed: v.boolean(),
  providerVersion: maybeText,
  authStatus: v.picklist(['authenticated', 'unauthenticated', 'unknown']),
  capabilities: v.object({
    canStartSession: v.boolean(),
    canResumeSession: v.boolean(),
    canSteerActiveTurn: v.boolean(),
    canReceiveLiveExternalMessages: v.boolean(),
    canRelayApprovals: v.boolean(),
    canStop: v.boolean(),
    canAttachImages: v.boolean(),
    canListSessions: v.boolean(),
  }),
  detail: maybeText,
});
export type AgentStatus = v.InferOutput<typeof AgentStatus>;

const hint = v.optional(v.boolean(), false);
export const Hints = v.object({
  touchesOutsideProject: hint,
  networkAccess: hint,
  destructive: hint,
  gitPush: hint,
  packageInstall: hint,
  secretsTouch: hint,
  productionHint: hint,
} satisfies Record<Hint, unknown>);

export type ErrorCode =
  | 'bad_signature'
  | 'expired'
  | 'replayed'
  | 'wrong_device'
  | 'unknown_project'
  | 'unknown_session'
  | 'capability_unsupported'
  | 'provider_error'
  | 'invalid_payload';

const event = <Type extends string, Payload extends v.GenericSchema>(type: Type, payload: Payload) =>
  v.object({
    version: v.literal(DEVICE_VERSION),
    eventId: text(8, 64),
    deviceId: idOf('dev'),
    at: Time,
    inReplyTo: v.optional(idOf('cmd')),
    type: v.literal(type),
    payload,
  });

/** A little wider than what a bridge may send, as later bridges have other platforms and one more error code. */
export const DeviceEvent = v.variant('type', [
  event(
    'device.hello',
    v.object({
      bridgeVersion: v.string(),
      protocolVersion: v.number(),
      platform: v.string(),
      osVersion: maybeText,
      agents: v.array(AgentStatus),
      projects: v.array(ProjectSummary),
      sessions: v.array(SessionSummary),
    }),
  ),
  event('device.heartbeat', v.object({ activeSessions: integer(0, Number.MAX_SAFE_INTEGER) })),
  event(
    'command.ack',
    v.object({
      commandId: idOf('cmd'),
      status: v.picklist(['accepted', 'completed', 'rejected', 'failed', 'duplicate']),
      errorCode: v.optional(text(1, 64)),
      message: v.optional(text(0, device.ackMessageChars)),
      result: v.optional(v.unknown()),
    }),
  ),
  event('project.registered', ProjectSummary),
  event('project.removed', v.object({ projectId: idOf('proj') })),
  event('agent.connection', AgentStatus),
  event('session.updated', SessionSummary),
  event(
    'session.event',
    v.object({
      sessionId: idOf('ses'),
      projectId: idOf('proj'),
      provider: Provider,
      kind: v.picklist([
        'started',
        'progress',
        'agent_message',
        'needs_input',
        'completed',
        'failed',
        'stopped',
        'queued_followup',
        'followup_delivered',
      ]),
      summary: text(0, device.summaryChars),
      providerEventId: maybeText,
      at: Time,
    }),
  ),
  event(
    'approval.requested',
    v.object({
      approvalId: idOf('apr'),
      sessionId: idOf('ses'),
      projectId: idOf('proj'),
      provider: Provider,
      providerRequestId: text(1, 200),
      actionType: v.picklist(['command_execution', 'file_change', 'permission', 'tool_use', 'other']),
      preview: text(0, device.previewChars),
      previewHash: Hash,
      hints: v.optional(Hints, {}),
      expiresAt: Time,
    }),
  ),
  event(
    'approval.resolved_locally',
    v.object({ approvalId: idOf('apr'), resolution: v.picklist(['allowed', 'denied', 'timed_out', 'canceled']) }),
  ),
  event('attachment.consumed', v.object({ attachmentId: idOf('att'), ok: v.boolean(), error: maybeText })),
]);
export type DeviceEvent = v.InferOutput<typeof DeviceEvent>;
export type EventPayload<Type extends DeviceEvent['type']> = Extract<DeviceEvent, { type: Type }>['payload'];

export const BridgeFrame = v.variant('kind', [
  v.object({ kind: v.literal('event'), event: DeviceEvent }),
  v.object({ kind: v.literal('pong') }),
  v.object({ kind: v.literal('auth.request'), deviceId: idOf('dev') }),
  v.object({
    kind: v.literal('auth.response'),
    deviceId: idOf('dev'),
    nonce: v.string(),
    signature: v.string(),
    bridgeVersion: v.string(),
    protocolVersion: v.number(),
  }),
]);
export type BridgeFrame = v.InferOutput<typeof BridgeFrame>;

export const GatewayFrame = v.variant('kind', [
  /** The envelope is checked apart, since even an invalid one is owed an ack. */
  v.object({ kind: v.literal('command'), envelope: v.optional(v.unknown()) }),
  v.object({ kind: v.literal('ping') }),
  v.object({ kind: v.literal('auth.challenge'), nonce: v.pipe(v.string(), v.minLength(32)) }),
  v.object({
    kind: v.literal('auth.result'),
    ok: v.boolean(),
    error: maybeText,
    serverKeys: v.optional(v.record(v.string(), v.string())),
    minBridgeVersion: maybeText,
    serverKeysSignature: v.optional(v.object({ keyId: text(1, 32), signature: text(1, 200) })),
  }),
]);
export type GatewayFrame = v.InferOutput<typeof GatewayFrame>;
