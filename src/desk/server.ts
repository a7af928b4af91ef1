import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import type { AppServer } from '../core/app-server.ts';
import { DESK_SOCKET_PATH, SIGN_IN_FRAGMENT } from '../protocol/desk.ts';
import { limits } from '../protocol/limits.ts';
import { hasCode } from '../system/errors.ts';
import { builtFile } from '../system/installation.ts';
import { refuse, refuseUpgrade } from '../system/refusals.ts';
import { serveFile } from '../system/web-files.ts';
import type { Logins } from './logins.ts';

/** Node's sweep for stalled requests would wake an idle daemon twice a minute. Each socket has a timeout instead. */
const NEVER_MS = 2 ** 31 - 1;

/** The door for the web app, on loopback. */
export class DeskServer {
  port = 0;
  readonly #logins: Logins;
  readonly #upgraded = new Set<Duplex>();
  readonly #server = createServer({ connectionsCheckingInterval: NEVER_MS }, (request, response) => {
    if (this.#isOurs(request)) serveFile(builtFile('web'), `ws://${request.headers.host}`, request, response);
    else refuse(response, 403, `Flybridge answers only at ${this.url}`);
  });

  constructor(app: AppServer, logins: Logins, user: string, warn: (message: string) => void) {
    this.#logins = logins;
    this.#server.maxConnections = limits.busClients;
    this.#server.timeout = limits.deskIdleMs;
    this.#server.on('upgrade', async (request, stream, head) => {
      this.#upgraded.add(stream);
      stream.on('error', () => {}).on('close', () => this.#upgraded.delete(stream));
      if (!this.#isOurs(request) || request.headers.origin === undefined || request.url !== DESK_SOCKET_PATH) {
        refuseUpgrade(stream, '403 Forbidden');
        return;
      }
      const { accept } = await import('./sockets.ts');
      accept({ app, logins, user, warn }, request, stream, head);
    });
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}/`;
  }

  signInLink(): string {
    return this.url + SIGN_IN_FRAGMENT + this.#logins.newCode();
  }

  /** Takes any free port if `port` is in use, unless it is `required`. */
  async listen(port: number, required: boolean): Promise<void> {
    try {
      await once(this.#server.listen(port, '127.0.0.1'), 'listening');
    } catch (error) {
      if (!hasCode(error, 'EADDRINUSE', 'EACCES')) throw error;
      if (required) throw new Error(`The page cannot listen on port ${port}. Change desk_port in the config.`);
      await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    }
    this.port = (this.#server.address() as AddressInfo).port;
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
    for (const stream of this.#upgraded) stream.destroy();
  }

  /** Another Host is DNS rebinding, and another Origin is another site's page. Any port will do, for SSH forwarding. */
  #isOurs({ headers: { host = '', origin } }: IncomingMessage): boolean {
    return /^(127\.0\.0\.1|localhost):\d{1,5}$/.test(host) && (origin === undefined || origin === `http://${host}`);
  }
}
