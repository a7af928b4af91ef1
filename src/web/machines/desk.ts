import type { ServerMessage } from '../../protocol/app.ts';
import {
  CLOSE_SIGNED_OUT,
  DESK_SOCKET_PATH,
  SIGN_IN_FRAGMENT,
  type SignedIn,
  type SignIn,
} from '../../protocol/desk.ts';
import { recall, remember } from '../storage.ts';
import type { Channel, ChannelListener, Transport } from './transport.ts';

/** The WebSocket to the daemon that served this page. */
export class DeskTransport implements Transport {
  #code = takeCode();
  /** For a browser that keeps nothing. */
  #token?: string;

  onCredentials(retry: () => void): void {
    addEventListener('hashchange', () => {
      const code = takeCode();
      if (code === undefined) return;
      this.#code = code;
      retry();
    });
    // Another tab has signed in.
    addEventListener('storage', ({ key, newValue }) => {
      if (key?.endsWith('.token') && newValue) retry();
    });
  }

  open(listener: ChannelListener): Channel {
    const signIn: SignIn = { type: 'sign_in', code: this.#code, token: recall('token') ?? this.#token };
    const socket = new WebSocket(`ws://${location.host}${DESK_SOCKET_PATH}`);
    socket.onopen = () => socket.send(JSON.stringify(signIn));
    socket.onmessage = ({ data }) => {
      const message: ServerMessage | SignedIn = JSON.parse(data);
      if (message.type === 'signed_in') {
        this.#code = undefined;
        this.#token = message.token;
        remember('token', message.token);
        listener.opened();
      } else {
        listener.received(message);
      }
    };
    socket.onclose = ({ code }) => {
      if (code !== CLOSE_SIGNED_OUT) listener.closed();
      else listener.closed(signIn.code ? 'spent_link' : signIn.token ? 'expired' : 'no_link');
    };
    return {
      send: (message) => socket.send(JSON.stringify(message)),
      close: () => {
        socket.onopen = socket.onmessage = socket.onclose = null;
        socket.close();
      },
    };
  }
}

/** Takes the sign-in code out of the address bar and out of the tab's history. */
function takeCode(): string | undefined {
  if (!location.hash.startsWith(SIGN_IN_FRAGMENT)) return undefined;
  const code = location.hash.slice(SIGN_IN_FRAGMENT.length);
  history.replaceState(null, '', location.pathname);
  return code;
}
