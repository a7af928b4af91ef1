import { createServer, type Server } from 'node:http';
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { refuse } from '../system/refusals.ts';

/** Every label's value is one of the gateway's own fixed words. */
export class Metrics {
  readonly #registry = new Registry();
  readonly sockets = new Gauge(this.#describe('sockets', 'Open WebSockets that have signed in', 'peer'));
  readonly events = new Counter(this.#describe('events_total', 'Events from bridges', 'result'));
  readonly commands = new Counter(this.#describe('commands_total', 'Commands that reached an outcome', 'status'));
  readonly notices = new Counter(this.#describe('notices_total', 'Attempts at a push or a webhook', 'result'));
  readonly refusals = new Counter(this.#describe('refusals_total', 'Requests and sockets turned away', 'reason'));

  /** For a port of its own, so that no proxy rule has to keep it private. */
  server(): Server {
    collectDefaultMetrics({ register: this.#registry });
    return createServer(async (request, response) => {
      if (request.url !== '/metrics') return refuse(response, 404, 'Not found.');
      const text = await this.#registry.metrics();
      response.writeHead(200, { 'content-type': this.#registry.contentType }).end(text);
    });
  }

  #describe(name: string, help: string, label: string): ConstructorParameters<typeof Counter>[0] & { collect?: never } {
    return { name: `flybridge_${name}`, help, labelNames: [label], registers: [this.#registry] };
  }
}
