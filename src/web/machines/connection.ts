import { batch, signal } from '@preact/signals';
import { CLOSE_SIGNED_OUT, DESK_SOCKET_PATH, type SignedIn } from '../../protocol/desk.ts';
import { CLOSE_RATE_LIMITED } from '../../protocol/gateway-paths.ts';
import { Credentials, type Refusal } from './credentials.ts';

const RETRY_MS = { first: 250, most: 5000 };
/** A hung server or a dead tunnel closes no socket, so only silence can reveal it. */
const PROBE_EVERY_MS = 15_000;
const SILENCE_MS = 10_000;

/** How the page's one connection stands. */
export const link = signal<'connecting' | 'online' | 'offline' | Refusal>('connecting');

interface ConnectionListener<Incoming> {
  /** What a new login is listed as. */
  name?: string;
  /** After this long without a word, as in sleep or in the background, the socket is replaced and not just probed. */
  trustMs?: number;
  /** Begins with `signed_in` on each new socket. */
  received(message: Incoming | SignedIn): void;
  /** Sends something that the server will answer. */
  probe(): void;
  lost(isRefused: boolean): void;
}

/** Keeps a signed-in WebSocket to the desk or gateway that served this page. */
export class Connection<Outgoing, Incoming extends { type: string }> {
  readonly credentials = new Credentials(() => link.peek() === 'online' || this.#restart());
  readonly #listener: ConnectionListener<Incoming>;
  #socket?: WebSocket;
  #heardAt = 0;
  #retryMs = RETRY_MS.first;
  #retry?: ReturnType<typeof setTimeout>;
  #silence?: ReturnType<typeof setTimeout>;

  constructor(listener: ConnectionListener<Incoming>) {
    this.#listener = listener;
    for (const change of ['online', 'offline']) addEventListener(change, () => this.check());
    document.addEventListener('visibilitychange', () => {
      if (!document.hidden) this.check();
    });
    setInterval(() => {
      if (!document.hidden && link.peek() === 'online') this.check();
    }, PROBE_EVERY_MS);
    this.#connect();
  }

  /** Nothing is held to be sent later. */
  send(message: Outgoing): void {
    if (link.peek() === 'online') this.#socket?.send(JSON.stringify(message));
  }

  /** Connects now if it is not connected, and otherwise makes sure that it still is. */
  check(): void {
    if (link.peek() === 'offline') this.#connect();
    if (link.peek() !== 'online') return;
    if (!this.#silence && Date.now() - this.#heardAt > (this.#listener.trustMs ?? Number.POSITIVE_INFINITY)) {
      this.#restart();
    } else {
      this.#expectWord();
      this.#listener.probe();
    }
  }

  #restart(): void {
    this.#become('connecting');
    this.#connect();
  }

  #connect(): void {
    this.#hangUp();
    const socket = new WebSocket(location.origin.replace('http', 'ws') + DESK_SOCKET_PATH);
    socket.onopen = () => socket.send(JSON.stringify({ ...this.credentials.signIn, name: this.#listener.name }));
    socket.onmessage = ({ data }) => batch(() => this.#hear(JSON.parse(data)));
    socket.onclose = ({ code }) => {
      if (code === CLOSE_SIGNED_OUT) this.#lose(this.credentials.refusal);
      else this.#lose(code === CLOSE_RATE_LIMITED ? 'too_many' : undefined);
    };
    this.#socket = socket;
    this.#expectWord();
  }

  #hear(message: Incoming | SignedIn): void {
    this.#heardAt = Date.now();
    if (message.type === 'signed_in') {
      this.credentials.keep((message as SignedIn).token);
      link.value = 'online';
    } else {
      this.#stopExpecting();
      this.#retryMs = RETRY_MS.first;
    }
    this.#listener.received(message);
  }

  #expectWord(): void {
    const unsent = this.#socket?.bufferedAmount ?? 0;
    this.#silence ??= setTimeout(() => {
      this.#stopExpecting();
      // The probe may be behind photos on a slow network, which is alive for as long as they move.
      if ((this.#socket?.bufferedAmount ?? 0) < unsent) this.#expectWord();
      else this.#lose();
    }, SILENCE_MS);
  }

  #stopExpecting(): void {
    clearTimeout(this.#silence);
    this.#silence = undefined;
  }

  #lose(refusal?: Refusal): void {
    this.#hangUp();
    this.#become(refusal ?? 'offline');
    if (refusal) return;
    this.#retry = setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.most);
  }

  #become(state: 'connecting' | 'offline' | Refusal): void {
    batch(() => {
      link.value = state;
      this.#listener.lost(state !== 'connecting' && state !== 'offline');
    });
  }

  #hangUp(): void {
    clearTimeout(this.#retry);
    this.#stopExpecting();
    const socket = this.#socket;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    this.#socket = undefined;
  }
}
