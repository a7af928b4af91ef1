import type { Socket } from 'node:net';
import type { BusReply } from '../protocol/bus.ts';
import { limits } from '../protocol/limits.ts';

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
    this.write(`${JSON.stringify(message)}\n`);
  }

  drop(why: string): void {
    this.#warn(`Bus: disconnected ${this.name}: ${why}.`);
    this.socket.destroy();
  }
}
