// A plain v1 gateway that shares no code with the product, and notes everything that v1 does not allow.
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import {
  ackFaults,
  canonical,
  digest,
  FRAME_BYTES,
  frameFaults,
  mint,
  NO_COMMAND,
  pairingFaults,
  signedBy,
  signer,
  stringsIn,
  textFaults,
} from './v1.ts';

/** For a hang, and never a measure of speed. Taken here so that fake timers leave it alone. */
const PATIENCE_MS = 45_000;
const { setTimeout, clearTimeout } = globalThis;

export const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return { kind: `no JSON: ${text}` };
  }
}

export class StrictGateway {
  userId = mint('usr');
  key = signer('k1');
  /** Each event once, in the order of its first arrival. */
  events = [];
  /** One record for each socket that was opened, with its frames and how it closed. */
  connections = [];
  pairings = [];
  /** Every HTTP request. */
  requests = [];
  /** Handlers by path, which go before the gateway's own. */
  routes = new Map();
  /** Texts that no frame may hold. They count for earlier frames too. */
  secrets = new Set();
  /** Merged into each `auth.result`. */
  verdict = {};
  /** Merged into the answers of the two pairing routes. */
  pairingStart = {};
  pairingStatus = {};

  #faults = [];
  #texts = [];
  #devices = new Map();
  #eventTexts = new Map();
  #resolved = new Set();
  #sendings = new Map();
  #news = new EventEmitter().setMaxListeners(0);
  #server;
  #sockets;

  /** `tls` is a key and certificate for `host`, a name that must lead to this machine's loopback. */
  static async start({ tls, host = '127.0.0.1' } = {}) {
    const gateway = new StrictGateway();
    await gateway.#listen(tls, host);
    return gateway;
  }

  /** The newest socket, if it is authenticated and still open. */
  get link() {
    const newest = this.connections.at(-1);
    return newest?.authenticated && newest.closeCode === undefined ? newest : undefined;
  }

  /** Pairs a device without HTTP. */
  enrol(publicKey) {
    this.deviceId = mint('dev');
    this.#devices.set(this.deviceId, publicKey);
    const serverKeys = { [this.key.id]: this.key.publicKey };
    return { deviceId: this.deviceId, userId: this.userId, gatewayUrl: this.socketUrl, serverKeys };
  }

  body(type, payload = {}, fields = {}) {
    return {
      version: 1,
      commandId: mint('cmd'),
      userId: this.userId,
      deviceId: this.deviceId,
      issuedAt: inSeconds(0),
      expiresAt: inSeconds(300),
      nonce: randomBytes(12).toString('hex'),
      idempotencyKey: randomBytes(8).toString('hex'),
      type,
      payload,
      ...fields,
    };
  }

  seal(body, key = this.key) {
    return { keyId: key.id, signature: key.sign(canonical(body)), body };
  }

  envelope(type, payload, fields) {
    return this.seal(this.body(type, payload, fields));
  }

  /** Sends without waiting, and gives the record of all sendings under that command id. */
  post(envelope, text = JSON.stringify({ kind: 'command', envelope }), link = this.link) {
    const named = envelope?.body?.commandId;
    const commandId = typeof named === 'string' && /^cmd_[0-9a-f]{32}$/.test(named) ? named : NO_COMMAND;
    const record = this.#sendings.get(commandId) ?? { count: 0, acks: [] };
    this.#sendings.set(commandId, Object.assign(record, { count: record.count + 1, type: envelope?.body?.type }));
    link.socket.send(text);
    return record;
  }

  /** Gives the payload of the next ack in reply to it. */
  async send(envelope, text) {
    const { acks } = this.post(envelope, text);
    const earlier = acks.length;
    return this.until(() => acks[earlier], `an ack for ${JSON.stringify(envelope)?.slice(0, 400)}`);
  }

  command(type, payload, fields) {
    return this.send(this.envelope(type, payload, fields));
  }

  /** For a command that must complete. */
  async result(type, payload) {
    const ack = await this.command(type, payload);
    if (ack.status !== 'completed') throw new Error(`${type} was not completed: ${JSON.stringify(ack)}`);
    return ack.result;
  }

  /** Answers with the four fields of an `approval.requested`. */
  answer({ approvalId, sessionId, providerRequestId, previewHash }, decision, changes = {}) {
    const payload = { approvalId, sessionId, providerRequestId, previewHash, decision, ...changes };
    return this.command('agent.respond_to_approval', payload);
  }

  /** The payloads of the events of a type that have these fields. */
  seen(type, fields = {}, from = 0) {
    const fits = (payload) => Object.entries(fields).every(([name, value]) => payload[name] === value);
    return this.events
      .slice(from)
      .flatMap((event) => (event.type === type && fits(event.payload) ? event.payload : []));
  }

  event(type, fields = {}, from = 0) {
    return this.until(() => this.seen(type, fields, from)[0], `${type} ${JSON.stringify(fields)}`);
  }

  /** Waits until the newest word on a session is this status. */
  status(sessionId, status) {
    const newest = () => this.seen('session.updated', { sessionId }).at(-1);
    return this.until(() => newest()?.status === status && newest(), `${sessionId} to be ${status}`);
  }

  /** Waits for the hello on a socket that was opened after the first `count`. */
  hello(count = 0) {
    const found = () => this.link?.frames.findLast((frame) => frame.event?.type === 'device.hello')?.event.payload;
    return this.until(() => this.connections.length > count && found(), 'a hello');
  }

  /** Drops the socket without a word, and waits for the bridge to be back. */
  reconnect() {
    const count = this.connections.length;
    this.link.socket.terminate();
    return this.hello(count);
  }

  /** Serves bytes, and gives the attachment that names them. */
  attach(bytes, mimeType = 'image/png', fields = {}, serve = (_, response) => response.end(bytes)) {
    const attachmentId = mint('att');
    this.routes.set(`/files/${attachmentId}`, serve);
    const downloadUrl = `${this.url}/files/${attachmentId}`;
    const expiresAt = inSeconds(300);
    return {
      attachmentId,
      downloadUrl,
      sha256: digest(bytes),
      sizeBytes: bytes.length,
      mimeType,
      expiresAt,
      ...fields,
    };
  }

  until(look, what = String(look)) {
    return new Promise((resolve, reject) => {
      const check = () => {
        const found = look();
        if (found) finish(resolve, found);
      };
      const giveUp = () => {
        const last = this.events
          .slice(-8)
          .map(({ type, payload }) => `${type} ${JSON.stringify(payload).slice(0, 400)}`);
        finish(
          reject,
          new Error([`Gave up waiting for ${what}. The last events:`, ...last, ...this.#faults].join('\n')),
        );
      };
      const timer = setTimeout(giveUp, PATIENCE_MS);
      const finish = (settle, value) => {
        clearTimeout(timer);
        this.#news.off('news', check);
        settle(value);
      };
      this.#news.on('news', check);
      check();
    });
  }

  /** All that the bridge has done wrong since this was last called. */
  takeFaults() {
    const leaks = this.#texts
      .splice(0)
      .flatMap((text) => [...this.secrets].flatMap((each) => (text.includes(each) ? `${each} leaked in ${text}` : [])));
    return [...this.#faults.splice(0), ...leaks];
  }

  /** Throws if the bridge has done anything wrong. */
  close() {
    for (const socket of this.#sockets.clients) socket.terminate();
    this.#server.close();
    this.#server.closeAllConnections();
    const faults = this.takeFaults();
    if (faults.length > 0) throw new Error(`The bridge broke v1:\n${faults.slice(0, 20).join('\n')}`);
  }

  async #listen(tls, host) {
    const serve = (request, response) => this.#serve(request, response).catch(() => response.destroy());
    this.#server = tls ? createTlsServer(tls, serve) : createServer(serve);
    this.#sockets = new WebSocketServer({ server: this.#server });
    this.#sockets.on('connection', (socket, request) => this.#accept(socket, request));
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.port = this.#server.address().port;
    this.url = `${tls ? 'https' : 'http'}://${host}:${this.port}`;
    this.socketUrl = `${this.url.replace('http', 'ws')}/socket?as=given`;
  }

  async #serve(request, response) {
    const { method, url, headers } = request;
    this.requests.push({ method, url, headers });
    this.#news.emit('news');
    const reply = (body) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    if (headers.authorization || headers.cookie) this.#faults.push(`${url} was asked for with credentials`);
    if (this.routes.has(url)) return this.routes.get(url)(request, response);
    if (url.startsWith('/v1/') && headers.accept !== 'application/json') this.#faults.push(`${url} must accept JSON`);

    if (method === 'POST' && url === '/v1/devices/pair/start') {
      const asked = await json(request);
      this.#faults.push(...pairingFaults(asked));
      if (headers['content-type'] !== 'application/json')
        this.#faults.push('the pairing request is not marked as JSON');
      // It has to be escaped to survive in a URL.
      const pairingId = `pairing/${this.pairings.length}?`;
      this.pairings.push({ ...asked, pairingId });
      const pairUrl = `${this.url}/approve`;
      return reply({ pairingId, code: 'WXYZ-2345', pairUrl, expiresAt: inSeconds(600), ...this.pairingStart });
    }
    const pairing = this.pairings.find(
      (each) => url === `/v1/devices/pair/status/${encodeURIComponent(each.pairingId)}`,
    );
    if (!pairing) return response.writeHead(404).end();
    if (this.pairingStatus.status) return reply(this.pairingStatus);
    return reply({ status: 'completed', ...this.enrol(pairing.publicKey), ...this.pairingStatus });
  }

  #accept(socket, { url, headers }) {
    if (url !== '/socket?as=given') this.#faults.push(`the socket's URL was changed to ${url}`);
    if (headers.authorization || headers.cookie || headers['sec-websocket-protocol']) {
      this.#faults.push('the upgrade carried credentials or a subprotocol');
    }
    const connection = { socket, frames: [], pings: 0 };
    this.connections.push(connection);
    const noting = (handle) => (first, second) => {
      handle(first, second);
      this.#news.emit('news');
    };
    socket.on('error', () => {});
    socket.on(
      'message',
      noting((data, binary) => this.#receive(connection, data, binary)),
    );
    socket.on(
      'ping',
      noting(() => connection.pings++),
    );
    socket.on(
      'close',
      noting((closeCode) => Object.assign(connection, { closeCode })),
    );
    this.#news.emit('news');
  }

  #receive(connection, data, binary) {
    if (binary) return this.#faults.push('a binary frame');
    if (data.length > FRAME_BYTES) return this.#faults.push(`a frame of ${data.length} bytes`);
    const frame = parsed(data);
    const faults = frameFaults(frame);
    this.#faults.push(...faults, ...[...stringsIn(frame)].flatMap(textFaults));
    this.#texts.push(String(data));
    if (faults.length > 0) return;
    connection.frames.push(frame);
    if (frame.kind === 'event') this.#takeEvent(connection, frame.event);
    else if (frame.kind !== 'pong') this.#shakeHands(connection, frame);
  }

  #shakeHands(connection, { kind, deviceId, nonce, signature }) {
    const say = (frame) => connection.socket.send(JSON.stringify(frame));
    if (kind === 'auth.request') {
      Object.assign(connection, { deviceId, nonce: randomBytes(16).toString('hex') });
      if (!this.mute) say({ kind: 'auth.challenge', nonce: connection.nonce });
      return;
    }
    const publicKey = this.#devices.get(deviceId);
    const echoed = deviceId === connection.deviceId && nonce === connection.nonce;
    if (!echoed || !publicKey || !signedBy(publicKey, `${deviceId}.${nonce}`, signature)) {
      this.#faults.push('the proof of identity is wrong');
      return;
    }
    const result = { kind: 'auth.result', ok: true, ...this.verdict };
    connection.authenticated = result.ok;
    say(result);
  }

  #takeEvent(connection, event) {
    const { eventId, type, payload } = event;
    if (!connection.authenticated) this.#faults.push(`${type} came before authentication`);
    if (event.deviceId !== connection.deviceId) this.#faults.push(`${type} names another device`);
    const earlier = this.#eventTexts.get(eventId);
    if (earlier !== undefined) {
      if (earlier !== canonical(event)) this.#faults.push(`${eventId} stands for two events`);
      return;
    }
    this.#eventTexts.set(eventId, canonical(event));
    this.events.push(event);

    if (type === 'command.ack') this.#takeAck(event);
    if (type === 'approval.requested') {
      if (payload.previewHash !== digest(payload.preview)) this.#faults.push('previewHash is not that of the preview');
      if (this.#resolved.has(payload.approvalId)) this.#faults.push(`${payload.approvalId} was asked after its end`);
    }
    if (type === 'approval.resolved_locally') {
      if (this.#resolved.has(payload.approvalId)) this.#faults.push(`${payload.approvalId} was resolved twice`);
      this.#resolved.add(payload.approvalId);
    }
  }

  #takeAck({ inReplyTo = NO_COMMAND, payload }) {
    const record = this.#sendings.get(inReplyTo);
    if (!record || record.acks.length >= record.count) return this.#faults.push(`one ack too many for ${inReplyTo}`);
    if (payload.status !== 'duplicate' && payload.commandId !== inReplyTo) {
      this.#faults.push(`the ack for ${inReplyTo} names ${payload.commandId}`);
    }
    this.#faults.push(...ackFaults(payload, record.type));
    record.acks.push(payload);
  }
}
