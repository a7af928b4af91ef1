import { createServer, type Socket } from 'node:net';
import type { AppServer } from '../core/app-server.ts';
import type { Core } from '../core/core.ts';
import { limits } from '../protocol/limits.ts';
import { listenPrivately } from '../system/unix-socket.ts';
import { Adapters } from './adapters.ts';
import { Connection } from './connection.ts';
import { Events } from './events.ts';
import { Management } from './management.ts';
import { PublishedSessions } from './published.ts';

/** The door for adapters, UIs and the command line. */
export class BusServer {
  readonly #server = createServer({ allowHalfOpen: true });
  readonly #sockets = new Set<Socket>();
  readonly #published: PublishedSessions;

  /** Clients may connect as soon as it listens, and are served once `ready` resolves. */
  constructor(core: Core, app: AppServer, ready: Promise<void>) {
    const published = new PublishedSessions(core);
    const adapters = new Adapters(core, published);
    const bus = {
      core,
      app,
      adapters,
      events: new Events(core),
      management: new Management(core, published, adapters),
    };
    this.#published = published;
    this.#server.maxConnections = limits.busClients;
    this.#server.on('connection', (socket) => {
      this.#sockets.add(socket);
      socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket));
      void ready.then(() => new Connection(bus, socket));
    });
  }

  listen(path: string): Promise<void> {
    return listenPrivately(this.#server, path);
  }

  /** Takes no more clients and no more lines. Connections stay, since their end tells that the daemon has stopped. */
  stopServing(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.removeAllListeners('data');
  }

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
    this.#published.close();
  }
}
