import type { Socket } from 'node:net';
import type { BusReply } from '../protocol/bus.ts';
import { limits } from '../protocol/limits.ts';

/** Strict JSON parsers refuse half a surrogate pair, so one session's title could blind every UI. */
export function wellFormed(json: string): string {
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found === '\\\\' ? found : '\ufffd'));
}

/** The writing side of one connection. A client that stops reading loses it, and costs nobody else anything. */
export class Peer {
  name = 'a client';
  readonly socket: Socket;
  readonly #warn: (message: string) => void;

  constructor(socket: Socket, warn: (message: string) => void) {
    this.socket = socket;
    this.#warn = warn;
  }

  write(lines: string | Buffer): void {
    if (!this.socket.writable) return;
    if (this.socket.writableLength > limits.clientBacklogBytes) this.drop('it has stopped reading');
    else this.socket.write(lines);
  }

  send(message: BusReply): void {
    this.write(`${wellFormed(JSON.stringify(message))}\n`);
  }

  drop(why: string): void {
    this.#warn(`Bus: disconnected ${this.name}: ${why}.`);
    this.socket.destroy();
  }
}
