// What a bridge may send under device protocol v1, exactly. Written from the specification, apart from the product.
import { createHash, createPrivateKey, createPublicKey, randomBytes, sign, verify } from 'node:crypto';

export const FRAME_BYTES = 262_144;
export const NO_COMMAND = `cmd_${'0'.repeat(32)}`;

export const mint = (prefix) => `${prefix}_${randomBytes(16).toString('hex')}`;
export const digest = (data) => createHash('sha256').update(data).digest('hex');

export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  const names = Object.keys(value).filter((name) => value[name] !== undefined);
  return `{${names.sort().map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`)}}`;
}

export function signer(id, seed = randomBytes(32)) {
  const der = Buffer.concat([Buffer.from('MC4CAQAwBQYDK2VwBCIEIA==', 'base64'), seed]);
  const key = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
  return {
    id,
    publicKey: createPublicKey(key).export({ format: 'der', type: 'spki' }).subarray(-32).toString('base64url'),
    sign: (text) => sign(null, Buffer.from(text, 'utf8'), key).toString('base64url'),
  };
}

export function signedBy(publicKey, text, signature) {
  const key = Buffer.concat([Buffer.from('MCowBQYDK2VwAyEA', 'base64'), Buffer.from(publicKey, 'base64url')]);
  return verify(null, Buffer.from(text), { key, format: 'der', type: 'spki' }, Buffer.from(signature, 'base64url'));
}

// A rule takes a value and where it was found, and gives a list of faults.
const rule = (wanted, holds) => (value, at) =>
  holds(value) ? [] : [`${at} should be ${wanted}, and is ${JSON.stringify(value)?.slice(0, 200)}`];
const string = (least = 0, most = Infinity) =>
  rule(`${least} to ${most} characters`, (s) => typeof s === 'string' && s.length >= least && s.length <= most);
const like = (pattern) => rule(pattern, (s) => typeof s === 'string' && pattern.test(s));
const oneOf = (...values) => rule(values.join('|'), (value) => values.includes(value));
const words = (list) => oneOf(...list.split(' '));
const id = (prefix) => like(new RegExp(`^${prefix}_[0-9a-f]{32}$`));
const flag = oneOf(true, false);
const whole = (least, most) => rule(`${least} to ${most}`, (n) => Number.isInteger(n) && n >= least && n <= most);
const time = rule('a UTC time', (s) => typeof s === 'string' && new Date(s).toJSON() === s);
const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

const list =
  (item, most = Infinity) =>
  (value, at) =>
    Array.isArray(value) && value.length <= most
      ? value.flatMap((each, index) => item(each, `${at}[${index}]`))
      : [`${at} should be a list of at most ${most}`];

/** A name that ends in `?` may be absent. */
const shape = (fields) => (value, at) => {
  if (!isObject(value)) return [`${at} should be an object`];
  const unknown = Object.keys(value).filter((name) => !Object.hasOwn(fields, name) && !fields[`${name}?`]);
  return [
    ...unknown.map((name) => `${at}.${name} is not in v1`),
    ...Object.entries(fields).flatMap(([field, check]) => {
      const name = field.replace('?', '');
      return field.endsWith('?') && !(name in value) ? [] : check(value[name], `${at}.${name}`);
    }),
  ];
};

const flags = (names) => shape(Object.fromEntries(names.split(/\s+/).map((name) => [name, flag])));
const provider = words('claude codex');

const session = shape({
  sessionId: id('ses'),
  projectId: id('proj'),
  provider,
  status: words('idle starting working waiting_for_user waiting_for_approval completed failed stopped offline unknown'),
  'displayName?': string(0, 120),
  'taskSummary?': string(0, 500),
  activeTurn: flag,
  startedAt: time,
  updatedAt: time,
  'endedAt?': time,
});

const project = shape({
  projectId: id('proj'),
  displayName: string(1, 80),
  aliases: list(string(1, 40), 10),
  'repoHint?': shape({ 'host?': string(), 'name?': string(), 'defaultBranch?': string() }),
});

const agent = shape({
  provider,
  mode: string(),
  installed: flag,
  'providerVersion?': string(),
  authStatus: words('authenticated unauthenticated unknown'),
  capabilities: flags(`canStartSession canResumeSession canSteerActiveTurn canReceiveLiveExternalMessages
    canRelayApprovals canStop canAttachImages canListSessions`),
  'detail?': string(),
});

const hello = shape({
  bridgeVersion: string(1),
  protocolVersion: oneOf(1),
  platform: oneOf('darwin'),
  'osVersion?': string(),
  agents: list(agent),
  projects: list(project),
  sessions: list(session, 100),
});

const PAYLOADS = {
  'device.hello': hello,
  'device.heartbeat': shape({ activeSessions: whole(0, Infinity) }),
  'command.ack': shape({
    commandId: id('cmd'),
    // `accepted` is in v1 too, but it would make the one ack a promise of a second.
    status: words('completed rejected failed duplicate'),
    'errorCode?': oneOf(
      ...'bad_signature expired replayed wrong_device unknown_project unknown_session'.split(' '),
      ...'capability_unsupported provider_error invalid_payload'.split(' '),
    ),
    'message?': string(0, 500),
    'result?': rule('an object', isObject),
  }),
  'project.registered': project,
  'project.removed': shape({ projectId: id('proj') }),
  'agent.connection': agent,
  'session.updated': session,
  'session.event': shape({
    sessionId: id('ses'),
    projectId: id('proj'),
    provider,
    kind: words(
      'started progress agent_message needs_input completed failed stopped queued_followup followup_delivered',
    ),
    summary: string(0, 2000),
    'providerEventId?': string(),
    at: time,
  }),
  'approval.requested': shape({
    approvalId: id('apr'),
    sessionId: id('ses'),
    projectId: id('proj'),
    provider,
    providerRequestId: string(1, 200),
    actionType: words('command_execution file_change permission tool_use other'),
    preview: string(0, 1500),
    previewHash: like(/^[0-9a-f]{64}$/),
    hints: flags('touchesOutsideProject networkAccess destructive gitPush packageInstall secretsTouch productionHint'),
    expiresAt: time,
  }),
  'approval.resolved_locally': shape({ approvalId: id('apr'), resolution: words('allowed denied timed_out canceled') }),
  'attachment.consumed': shape({ attachmentId: id('att'), ok: flag, 'error?': string() }),
};

const RESULTS = {
  'device.probe': hello,
  'project.list': shape({ projects: list(project) }),
  'project.remove': shape({ projectId: id('proj') }),
  'agent.start_session': session,
  'agent.send_instruction': shape({
    sessionId: id('ses'),
    mode: words('steer queue'),
    delivered: words('new_turn steered queued'),
  }),
  'agent.stop_session': shape({ sessionId: id('ses') }),
  'agent.get_status': shape({ sessions: list(session) }),
  'agent.respond_to_approval': shape({ approvalId: id('apr'), decision: words('allow deny') }),
  'settings.sync_public_policy': shape({ smartApprovalsTierA: flag, approvalTimeoutSeconds: whole(30, 3600) }),
};

const tagged = (tag, rules) => (value, at) =>
  Object.hasOwn(rules, value?.[tag]) ? rules[value[tag]](value, at) : [`${at}.${tag} is not in v1: ${value?.[tag]}`];

const eventOf = ([type, payload]) => [
  type,
  shape({
    version: oneOf(1),
    eventId: string(8, 64),
    deviceId: id('dev'),
    at: time,
    ...(type === 'command.ack' && { 'inReplyTo?': id('cmd') }),
    type: string(),
    payload,
  }),
];

const frame = tagged('kind', {
  'auth.request': shape({ kind: string(), deviceId: id('dev') }),
  'auth.response': shape({
    kind: string(),
    deviceId: id('dev'),
    nonce: string(32),
    signature: like(/^[\w-]{86}$/),
    bridgeVersion: string(1),
    protocolVersion: oneOf(1),
  }),
  pong: shape({ kind: string() }),
  event: shape({ kind: string(), event: tagged('type', Object.fromEntries(Object.entries(PAYLOADS).map(eventOf))) }),
});

export const frameFaults = (value) => frame(value, 'frame');

export const pairingFaults = (value) =>
  shape({
    publicKey: like(/^[\w-]{43}$/),
    deviceName: string(1),
    platform: oneOf('darwin'),
    osVersion: string(1),
    bridgeVersion: string(1),
    protocolVersion: oneOf(1),
    'replacesDeviceId?': id('dev'),
  })(value, 'pairing');

/** What an ack must hold, given its status and the type of the command that it answers. */
export function ackFaults({ status, errorCode, result }, commandType) {
  if (errorCode !== undefined) return status === 'completed' || result ? [`${errorCode} came with a success`] : [];
  if (status === 'rejected' || status === 'failed') return [`a ${status} ack has no errorCode`];
  return RESULTS[commandType]?.(result, `${commandType} result`) ?? [`${commandType} was ${status}`];
}

/** A slash that begins a word and leads to a name. One in a URL, or after `~`, `.` or a placeholder, does not. */
const ABSOLUTE_PATH = /(?:^|[\s"'`=(,;|&]|:(?!\/\/)|file:\/\/|\s\d?[<>]+)\/[\w.-]+/;

export function* stringsIn(value) {
  if (typeof value === 'string') yield value;
  else if (typeof value === 'object' && value) for (const each of Object.entries(value).flat()) yield* stringsIn(each);
}

export function textFaults(text) {
  return [
    ...(ABSOLUTE_PATH.test(text) ? [`an absolute path left the machine: ${text}`] : []),
    ...(/\p{Cs}/u.test(text) ? [`half a character was sent: ${JSON.stringify(text)}`] : []),
  ];
}
