import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { device } from '../protocol/device.ts';
import { limits } from '../protocol/limits.ts';
import { limitStranger } from '../system/strangers.ts';
import type { Log } from './log.ts';

export const CLOSE = { goingAway: 1001, violation: 1008, failed: 1011, restart: 1012, tryLater: 1013 } as const;
const BATCH_FRAMES = 200;
/** What keeping a frame costs beyond its text, so that empty ones count too. */
const FRAME_OVERHEAD_BYTES = 64;

/** Whatever is on the gateway's side of a socket. */
export interface Party {
  /** Whether a command is under way, which a drain waits for. */
  readonly awaitsAck?: boolean;
  /** Is given frames in order, one batch at a time. */
  handle(frames: string[]): Promise<void>;
  /** Called when the socket has closed and its last frame has been handled. */
  end?(): Promise<void> | void;
  /** Asks for a sign of life. */
  probe?(): void;
}

/** One WebSocket, with a bound on what waits in each direction. */
export class Peer<Frame> {
  /** Resolves when the socket has closed and its party has ended. */
  readonly ended: Promise<void>;
  heardAt = Date.now();
  readonly #socket: WebSocket;
  readonly #log: Log;
  /** A Buffer is a ping, waiting its turn. */
  readonly #unhandled: (string | Buffer)[] = [];
  #unhandledBytes = 0;
  #handling?: Promise<void>;
  #party?: Party;
  #liftLimits?: () => void;

  constructor(socket: WebSocket, log: Log) {
    this.#socket = socket;
    this.#log = log;
    socket.on('error', () => {});
    socket.on('pong', () => this.#hear());
    socket.on('ping', (data) => this.#receive(data));
    socket.on('message', (data) => this.#receive(String(data)));
    this.ended = new Promise((resolve) => socket.once('close', resolve))
      .then(() => this.#handling)
      .then(() => this.#party?.end?.())
      .catch((error) => log.failure('socket_failed', error));
  }

  get isOpen(): boolean {
    return this.#socket.readyState === this.#socket.OPEN;
  }

  get awaitsAck(): boolean {
    return this.#party?.awaitsAck ?? false;
  }

  /** `doorkeeper` has the frames until it admits the peer, which must be within `waitMs`. */
  greet(doorkeeper: Party, stream: Duplex, waitMs: number, lateCode: number): void {
    this.#party = doorkeeper;
    this.#liftLimits = limitStranger(stream, waitMs, () => this.close(lateCode, 'It took too long to sign in.'));
  }

  admit(party: Party): void {
    this.#party = party;
    this.#liftLimits?.();
    this.#liftLimits = undefined;
  }

  send(frame: Frame): void {
    if (this.#keepsUp()) this.#socket.send(JSON.stringify(frame));
  }

  close(code: number, reason: string): void {
    this.#socket.close(code, reason);
  }

  /** The other side connects again and catches up, which mends whatever was left half done. */
  readonly fail = (error: unknown): void => {
    this.#log.failure('socket_failed', error);
    this.close(CLOSE.failed, 'The gateway failed.');
  };

  /** A link that died in a tunnel or in sleep closes no socket, so only silence can reveal it. */
  checkPulse(): void {
    const silentMs = Date.now() - this.heardAt;
    if (silentMs > device.silenceMs) this.#socket.terminate();
    else if (silentMs <= device.silenceMs / 2) return;
    else if (this.#party?.probe) this.#party.probe();
    else this.#socket.ping();
  }

  #keepsUp(): boolean {
    if (this.#socket.bufferedAmount > limits.clientBacklogBytes) this.#socket.terminate();
    return this.isOpen;
  }

  #hear(): void {
    this.heardAt = Date.now();
  }

  #receive(frame: string | Buffer): void {
    this.#hear();
    this.#unhandled.push(frame);
    this.#unhandledBytes += frame.length + FRAME_OVERHEAD_BYTES;
    if (this.#unhandledBytes > limits.unhandledBytes) this.#socket.pause();
    // After the rest of what was read with it, so that a burst makes one batch.
    this.#handling ??= Promise.resolve().then(() => this.#handleAll());
  }

  async #handleAll(): Promise<void> {
    while (this.#unhandled.length > 0) {
      // A stranger's next frame may be the first that is meant for another party.
      const frames = this.#unhandled.splice(0, this.#liftLimits ? 1 : BATCH_FRAMES);
      for (const frame of frames) this.#unhandledBytes -= frame.length + FRAME_OVERHEAD_BYTES;
      const texts = frames.filter((frame) => typeof frame === 'string');
      if (texts.length > 0) await this.#party?.handle(texts).catch(this.fail);
      // Only now, since our bridge takes a pong for the receipt of all that it sent before the ping.
      for (const frame of frames) if (typeof frame !== 'string' && this.#keepsUp()) this.#socket.pong(frame);
    }
    this.#handling = undefined;
    if (this.#socket.isPaused) this.#socket.resume();
  }
}
