import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { Envelope } from '../../../src/protocol/device.ts';
import { canonicalJson, challengeText, keySetText } from '../../../src/protocol/signed-text.ts';
import { newId, SigningKey, VerifyingKey } from '../../../src/system/ed25519.ts';
import { sha256 } from '../../../src/system/hash.ts';
import { Wire } from './wire.ts';

export const iso = (offsetMs = 0) => new Date(Date.now() + offsetMs).toISOString();

const CAPABILITIES = [
  'canStartSession',
  'canResumeSession',
  'canSteerActiveTurn',
  'canReceiveLiveExternalMessages',
  'canRelayApprovals',
  'canStop',
  'canAttachImages',
  'canListSessions',
];
export const CODEX = {
  provider: 'codex',
  mode: 'app-server',
  installed: true,
  authStatus: 'authenticated',
  capabilities: Object.fromEntries(CAPABILITIES.map((name) => [name, true])),
};

/** A plain v1 bridge that does only what a test tells it. It verifies as the strictest do: over the parsed body. */
export class PlainBridge {
  key = new SigningKey();
  project = { projectId: newId('proj'), displayName: 'shop' };
  sessionId = newId('ses');
  takesNewKeys = true;
  /** Every envelope but the gateway's own trials of a key, over all connections. */
  envelopes = [];
  onCommand = (_body) => {};

  constructor(url) {
    this.url = url;
  }

  requestPairing(fields = {}, headers = {}) {
    const body = {
      publicKey: this.key.publicKey,
      deviceName: 'laptop',
      platform: 'darwin',
      osVersion: '15.1',
      bridgeVersion: '0.4.0',
      protocolVersion: 1,
      ...fields,
    };
    return fetch(`${this.url}/v1/devices/pair/start`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  }

  async beginPairing(fields, headers) {
    this.pairing = await (await this.requestPairing(fields, headers)).json();
    return this.pairing.code;
  }

  async pairingStatus() {
    const status = await (await fetch(`${this.url}/v1/devices/pair/status/${this.pairing.pairingId}`)).json();
    if (status.status === 'completed') Object.assign(this, { id: status.deviceId, serverKeys: status.serverKeys });
    return status;
  }

  /** Resolves with the gateway's `auth.result`. */
  async handshake(changes = {}, socketOptions = {}) {
    const wire = await Wire.open(`${this.url.replace('http', 'ws')}/v1/bridge`, socketOptions);
    this.wire = wire;
    wire.onFrame = (frame) => this.#receive(frame);
    wire.send({ kind: 'auth.request', deviceId: this.id });
    const { nonce, ...refusal } = (await wire.take(() => true)) ?? {};
    if (!nonce) return refusal;
    const signature = this.key.sign(challengeText(this.id, nonce));
    const response = { deviceId: this.id, nonce, signature, bridgeVersion: '0.4.0', protocolVersion: 1, ...changes };
    wire.send({ kind: 'auth.response', ...response });
    return wire.take(({ kind }) => kind === 'auth.result');
  }

  /** With one project and, unless others are given, one working session. */
  async connect(sessions = [this.summary('working')], url = this.url) {
    this.url = url;
    await this.handshake();
    await this.hello({ sessions });
  }

  hello(fields, at) {
    const hello = { bridgeVersion: '0.4.0', protocolVersion: 1, platform: 'darwin', agents: [CODEX], sessions: [] };
    return this.tell('device.hello', { ...hello, projects: [this.project], ...fields }, { at: at ?? iso() });
  }

  event(type, payload, fields = {}) {
    return {
      kind: 'event',
      event: { version: 1, eventId: randomUUID(), deviceId: this.id, at: iso(), type, payload, ...fields },
    };
  }

  /** Resolves once the gateway has stored it. */
  tell(type, payload, fields) {
    this.wire.send(this.event(type, payload, fields));
    return this.wire.handled();
  }

  get #ids() {
    return { sessionId: this.sessionId, projectId: this.project.projectId, provider: 'codex' };
  }

  summary(status, fields = {}) {
    return { ...this.#ids, status, startedAt: iso(-60_000), updatedAt: iso(), ...fields };
  }

  update(status, fields) {
    return this.tell('session.updated', this.summary(status, fields));
  }

  said(summary, kind = 'agent_message') {
    return { ...this.#ids, kind, summary, at: iso() };
  }

  approval(preview = '$ npm test', fields = {}) {
    return {
      ...this.#ids,
      approvalId: newId('apr'),
      providerRequestId: 'call-1',
      actionType: 'command_execution',
      preview,
      previewHash: sha256(preview),
      expiresAt: iso(600_000),
      ...fields,
    };
  }

  /** Raises a request, and gives it with its id in the app protocol. */
  async ask(preview, fields) {
    const approval = this.approval(preview, fields);
    await this.tell('approval.requested', approval);
    return { ...approval, id: `${approval.approvalId}.${approval.previewHash}` };
  }

  /** The body of the next command. Throws unless it verifies. */
  async command() {
    const { envelope } = await this.wire.take(
      ({ kind, envelope }) => kind === 'command' && envelope.body.type !== 'project.list',
    );
    if (!this.verifies(envelope)) throw new Error('A command did not verify.');
    return envelope.body;
  }

  ack({ commandId }, fields = {}) {
    return this.tell('command.ack', { commandId, status: 'completed', ...fields }, { inReplyTo: commandId });
  }

  verifies(envelope) {
    const { keyId, signature, body } = v.parse(Envelope, envelope);
    return (
      keyId in this.serverKeys && new VerifyingKey(this.serverKeys[keyId]).verifies(canonicalJson(body), signature)
    );
  }

  #receive({ kind, ok, serverKeys, serverKeysSignature: proof, envelope }) {
    if (kind === 'auth.result' && ok) {
      const isSubset = Object.entries(serverKeys).every(([id, key]) => this.serverKeys[id] === key);
      const pinned = this.takesNewKeys && this.serverKeys[proof?.keyId];
      if (isSubset || (pinned && new VerifyingKey(pinned).verifies(keySetText(serverKeys), proof.signature)))
        this.serverKeys = serverKeys;
    } else if (envelope?.body.type === 'project.list') {
      this.ack(envelope.body, this.verifies(envelope) ? {} : { status: 'rejected', errorCode: 'bad_signature' });
    } else if (envelope) {
      this.envelopes.push(envelope);
      this.onCommand(envelope.body);
    }
  }
}
