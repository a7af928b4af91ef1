import { AppClient, type Mirror } from '../../protocol/app-client.ts';
import type { Channel, Refusal, Transport } from './transport.ts';

const RETRY_MS = { first: 250, most: 5000 };
/** A hung daemon or a dead tunnel closes no socket, so only silence can reveal it. */
const PROBE_EVERY_MS = 15_000;
const SILENCE_MS = 10_000;

interface ConnectionListener {
  changed(mirror: Mirror): void;
  lost(refusal?: Refusal): void;
}

/** Keeps one machine connected. */
export class Connection {
  /** Closed whenever the machine is out of reach, so that nothing waits to be sent later. */
  client = new AppClient(() => {});
  readonly #transport: Transport;
  readonly #listener: ConnectionListener;
  #channel?: Channel;
  #opened = false;
  #retryMs = RETRY_MS.first;
  #retry?: ReturnType<typeof setTimeout>;
  #silence?: ReturnType<typeof setTimeout>;

  constructor(transport: Transport, listener: ConnectionListener) {
    this.#transport = transport;
    this.#listener = listener;
    transport.onCredentials(() => {
      if (!this.#opened) this.#connect();
    });
    addEventListener('online', () => this.check());
    document.addEventListener('visibilitychange', () => {
      if (!document.hidden) this.check();
    });
    setInterval(() => {
      if (!document.hidden) this.#probe();
    }, PROBE_EVERY_MS);
    this.#connect();
  }

  /** Connects now if it is not connected, and otherwise makes sure that it still is. */
  check(): void {
    if (this.#channel) this.#probe();
    else this.#connect();
  }

  #connect(): void {
    this.#hangUp();
    this.#expectWord();
    const channel = this.#transport.open({
      opened: () => {
        this.#opened = true;
        this.client = new AppClient(channel.send);
        this.client.subscribe((mirror) => {
          this.#retryMs = RETRY_MS.first;
          this.#listener.changed(mirror);
        });
      },
      received: (message) => {
        this.#stopExpecting();
        this.client.receive(message);
      },
      closed: (refusal) => this.#lose(refusal),
    });
    this.#channel = channel;
  }

  #probe(): void {
    if (!this.#opened) return;
    this.#expectWord();
    this.client.fetch({ type: 'log', limit: 0 }).catch(() => {});
  }

  #expectWord(): void {
    this.#silence ??= setTimeout(() => this.#lose(), SILENCE_MS);
  }

  #stopExpecting(): void {
    clearTimeout(this.#silence);
    this.#silence = undefined;
  }

  #lose(refusal?: Refusal): void {
    this.#hangUp();
    this.#listener.lost(refusal);
    if (refusal) return;
    this.#retry = setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.most);
  }

  #hangUp(): void {
    clearTimeout(this.#retry);
    this.#stopExpecting();
    this.#channel?.close();
    this.#channel = undefined;
    this.#opened = false;
    this.client.close();
  }
}
