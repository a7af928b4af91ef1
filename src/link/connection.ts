import * as v from 'valibot';
import { WebSocket } from 'ws';
import {
  type BridgeFrame,
  closeCodes,
  DEVICE_VERSION,
  device,
  FATAL_REFUSALS,
  GatewayFrame,
} from '../protocol/device.ts';
import { parseJson } from '../protocol/json.ts';
import { limits } from '../protocol/limits.ts';
import { challengeText } from '../protocol/signed-text.ts';
import { messageOf, oneLine } from '../protocol/text.ts';
import { isOlder } from '../protocol/versions.ts';
import type { LinkView } from '../protocol/views.ts';
import type { SigningKey } from '../system/ed25519.ts';
import { VERSION } from '../system/installation.ts';
import { causeOf, checkTransport, proxyFor } from './network.ts';

type AuthResult = Extract<GatewayFrame, { kind: 'auth.result' }>;

const CLOSING_MS = 1000;
const GOING_AWAY = 1001;

export interface ConnectionOwner {
  deviceId: string;
  url: string;
  loadKey(): Promise<SigningKey>;
  onState(state: Pick<LinkView, 'state' | 'detail'>): void;
  onAuthenticated(result: AuthResult): void;
  onCommand(envelope: unknown): void;
  /** The gateway has read all that was sent before the `probe` with this mark. */
  onReceipt(mark: string): void;
  onHeartbeat(): void;
  warn(message: string): void;
}

/** Why a connection ended, and how long to wait at least. Without a wait, it is not tried again. */
interface Ending {
  detail: string;
  waitMs?: number;
}

export function backoffMs(failures: number, random: number = Math.random()): number {
  const { first, most } = device.backoffMs;
  return Math.min(most, Math.min(most, first * 2 ** failures) * (0.5 + random));
}

/** The one WebSocket to the gateway: authenticated, watched for silence, and made again when it ends. */
export class Connection {
  readonly #owner: ConnectionOwner;
  #key?: SigningKey;
  #socket?: WebSocket;
  #stage: 'down' | 'requested' | 'proved' | 'up' | 'closed' = 'down';
  #ending?: Ending;
  #failures = 0;
  #heardAt = 0;
  #timer?: NodeJS.Timeout;

  constructor(owner: ConnectionOwner) {
    checkTransport(new URL(owner.url), 'wss:');
    this.#owner = owner;
    owner.onState({ state: 'connecting' });
    void this.#connect();
  }

  get isUp(): boolean {
    return this.#stage === 'up';
  }

  send(frame: string): void {
    if (!this.isUp) return;
    if ((this.#socket?.bufferedAmount ?? 0) > limits.agentMessageBytes)
      this.#hangUp({ detail: 'The gateway stopped reading.', waitMs: 0 });
    else this.#socket?.send(frame);
  }

  /** Protocol v1 acknowledges no event, but the answer to a WebSocket ping comes after all that went before it. */
  probe(mark: string): void {
    if (this.isUp) this.#socket?.ping(mark);
  }

  async close(): Promise<void> {
    const socket = this.#socket;
    this.#stage = 'closed';
    clearTimeout(this.#timer);
    if (!socket) return;
    const deadline = setTimeout(() => socket.terminate(), CLOSING_MS);
    await new Promise((resolve) => socket.once('close', resolve).close(1000));
    clearTimeout(deadline);
  }

  async #connect(): Promise<void> {
    try {
      this.#key ??= await this.#owner.loadKey();
      if (this.#stage !== 'closed') this.#open();
    } catch (error) {
      this.#retry({ detail: messageOf(error), waitMs: 0 });
    }
  }

  #open(): void {
    const { url, deviceId } = this.#owner;
    const ended = new AbortController();
    const socket = new WebSocket(url, {
      agent: proxyFor(new URL(url), ended.signal),
      // Each command may then finish before the next is read, so that a burst does not count as many at once.
      allowSynchronousEvents: false,
      handshakeTimeout: device.upgradeMs,
      maxPayload: device.frameBytes,
      perMessageDeflate: false,
    });
    this.#socket = socket;
    this.#ending = undefined;
    this.#timer = setTimeout(
      () =>
        this.#hangUp({ detail: 'The gateway did not finish the handshake.', waitMs: 0 }, closeCodes.handshakeFailed),
      device.handshakeMs,
    );
    const heard = (): void => {
      this.#heardAt = Date.now();
    };
    socket.on('open', () => {
      this.#stage = 'requested';
      this.#write({ kind: 'auth.request', deviceId });
    });
    socket.on('message', heard).on('ping', heard).on('pong', heard);
    socket.on('pong', (mark) => this.#guarded(() => this.#owner.onReceipt(String(mark))));
    socket.on('message', (data) => this.#guarded(() => this.#receive(String(data))));
    socket.on('error', (error) => {
      this.#ending ??= { detail: `Cannot reach the gateway: ${causeOf(error)}.`, waitMs: 0 };
    });
    socket.on('close', (code) => {
      ended.abort();
      this.#socket = undefined;
      const replaced = {
        detail: 'Another machine has connected as this one. Was ~/.microbridge copied? Pair one of the two again.',
        waitMs: device.backoffMs.replaced,
      };
      const detail = code === GOING_AWAY ? 'The gateway has shut down.' : `The connection closed (${code}).`;
      this.#retry(this.#ending ?? (code === closeCodes.replaced ? replaced : { detail, waitMs: 0 }));
    });
  }

  #receive(text: string): void {
    const parsed = v.safeParse(GatewayFrame, parseJson(text));
    if (!parsed.success) {
      this.#owner.warn('ignored a frame that protocol v1 does not define.');
      return;
    }
    const frame = parsed.output;
    const { deviceId } = this.#owner;
    if (frame.kind === 'ping') {
      this.#write({ kind: 'pong' });
    } else if (frame.kind === 'command' && this.isUp) {
      this.#owner.onCommand(frame.envelope);
    } else if (frame.kind === 'auth.challenge' && this.#stage === 'requested' && this.#key) {
      const { nonce } = frame;
      const signature = this.#key.sign(challengeText(deviceId, nonce));
      this.#stage = 'proved';
      this.#write({
        kind: 'auth.response',
        deviceId,
        nonce,
        signature,
        bridgeVersion: VERSION,
        protocolVersion: DEVICE_VERSION,
      });
    } else if (
      frame.kind === 'auth.result' &&
      (this.#stage === 'proved' || (this.#stage === 'requested' && !frame.ok))
    ) {
      this.#conclude(frame);
    }
  }

  #conclude(result: AuthResult): void {
    const { ok, minBridgeVersion = '0' } = result;
    const error = oneLine(result.error ?? 'no reason given', limits.labelChars);
    if (!ok && FATAL_REFUSALS.some((fatal) => fatal === error)) {
      const fix = error === 'protocol_version' ? 'Upgrade Flybridge.' : 'Pair again.';
      this.#hangUp({ detail: `The gateway refuses this machine (${error}). ${fix}` }, closeCodes.handshakeFailed);
    } else if (!ok) {
      const waitMs = error === 'rate_limited' ? device.backoffMs.rateLimited : 0;
      this.#hangUp({ detail: `The gateway refused this attempt (${error}).`, waitMs }, closeCodes.handshakeFailed);
    } else if (isOlder(VERSION, minBridgeVersion)) {
      const detail = `The gateway needs version ${oneLine(minBridgeVersion, 40)}, and this is ${VERSION}. Upgrade Flybridge.`;
      this.#hangUp({ detail }, closeCodes.tooOld);
    } else {
      this.#stage = 'up';
      this.#failures = 0;
      clearTimeout(this.#timer);
      this.#timer = setInterval(() => this.#guarded(() => this.#beat()), device.heartbeatMs);
      this.#owner.onState({ state: 'connected' });
      this.#owner.onAuthenticated(result);
    }
  }

  /** By the wall clock, which unlike a timer runs on while the machine sleeps. */
  #beat(): void {
    if (Math.abs(Date.now() - this.#heardAt) >= device.silenceMs) {
      this.#hangUp({ detail: 'The gateway went silent.', waitMs: 0 });
      return;
    }
    this.#owner.onHeartbeat();
    this.probe('');
  }

  /** With no code, there is nobody left to say goodbye to. */
  #hangUp(ending: Ending, code?: number): void {
    const socket = this.#socket;
    this.#ending ??= ending;
    this.#stage = 'down';
    clearTimeout(this.#timer);
    if (code !== undefined) socket?.close(code);
    this.#timer = setTimeout(() => socket?.terminate(), code === undefined ? 0 : CLOSING_MS);
  }

  #retry({ detail, waitMs }: Ending): void {
    clearTimeout(this.#timer);
    if (this.#stage === 'closed') return;
    this.#stage = 'down';
    this.#guarded(() => this.#owner.onState({ state: waitMs === undefined ? 'stopped' : 'down', detail }));
    if (waitMs !== undefined)
      this.#timer = setTimeout(() => this.#connect(), Math.max(waitMs, backoffMs(this.#failures++)));
  }

  #write(frame: BridgeFrame): void {
    this.#socket?.send(JSON.stringify(frame));
  }

  #guarded(handle: () => void): void {
    try {
      handle();
    } catch (error) {
      this.#owner.warn(messageOf(error));
    }
  }
}
