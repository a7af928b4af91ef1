import { once } from 'node:events';
import { WebSocket } from 'ws';
import { until } from '../../support/until.ts';

/** A WebSocket that keeps every JSON frame that it receives. */
export class Wire {
  frames = [];
  onFrame = (_frame) => {};
  #taken = new Set();

  static async open(url, options = {}) {
    const wire = new Wire();
    const socket = new WebSocket(url, options);
    wire.socket = socket;
    wire.closed = new Promise((resolve) => socket.on('close', resolve).on('error', () => {}));
    socket.on('message', (data) => {
      const frame = JSON.parse(data);
      wire.frames.push(frame);
      wire.onFrame(frame);
    });
    await once(socket, 'open');
    return wire;
  }

  get isOpen() {
    return this.socket.readyState === WebSocket.OPEN;
  }

  send(frame) {
    this.socket.send(JSON.stringify(frame));
  }

  /** The first frame that matches and has not been taken before. Undefined if the socket closes without one. */
  async take(matches) {
    const find = () => this.frames.find((frame) => !this.#taken.has(frame) && matches(frame));
    while (!find() && this.socket.readyState !== WebSocket.CLOSED)
      await new Promise((resolve) => {
        const wake = () => {
          this.socket.off('message', wake).off('close', wake);
          resolve();
        };
        this.socket.on('message', wake).on('close', wake);
      });
    const frame = find();
    this.#taken.add(frame);
    return frame;
  }

  /** Resolves once the gateway has handled all that was sent, and all that it sent meanwhile has come. */
  async handled() {
    this.socket.ping();
    await Promise.race([once(this.socket, 'pong'), this.closed]);
  }

  async close() {
    this.socket.close();
    await until(() => this.socket.readyState === WebSocket.CLOSED);
  }
}
