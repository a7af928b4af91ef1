import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import * as v from 'valibot';
import { type WebSocket, WebSocketServer } from 'ws';
import type { AppConnection, AppServer } from '../core/app-server.ts';
import { CLOSE_SIGNED_OUT, type SignedIn, type SignIn } from '../protocol/desk.ts';
import { parseJson } from '../protocol/json.ts';
import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import { refuseUpgrade } from '../system/refusals.ts';
import { limitStranger } from '../system/strangers.ts';
import type { Logins } from './logins.ts';

const SignInMessage: v.GenericSchema<SignIn> = v.object({
  type: v.literal('sign_in'),
  code: v.optional(v.string()),
  token: v.optional(v.string()),
});

interface Desk {
  app: AppServer;
  logins: Logins;
  user: string;
  warn(message: string): void;
}

const server = new WebSocketServer({ noServer: true, maxPayload: limits.appMessageBytes });

/** Takes a page's WebSocket. Its first message signs it in, and the app protocol follows. */
export function accept(desk: Desk, request: IncomingMessage, stream: Duplex, head: Buffer): void {
  if (server.clients.size >= limits.deskSockets) {
    refuseUpgrade(stream, '503 Too many pages are open');
    return;
  }
  server.handleUpgrade(request, stream, head, (socket) => serve(desk, socket, stream));
}

function serve({ app, logins, user, warn }: Desk, socket: WebSocket, stream: Duplex): void {
  let connection: AppConnection | undefined;
  const admit = limitStranger(stream, limits.signInWaitMs, () => socket.terminate());
  const send = (json: string): void => {
    if (socket.bufferedAmount > limits.clientBacklogBytes) socket.terminate();
    else socket.send(json);
  };
  const signIn = (json: string): void => {
    const message = v.safeParse(SignInMessage, parseJson(json));
    const token = message.success ? logins.signIn(message.output) : undefined;
    if (!token) {
      socket.close(CLOSE_SIGNED_OUT, 'Run flybridge for a new link.');
      return;
    }
    admit();
    send(JSON.stringify({ type: 'signed_in', token } satisfies SignedIn));
    connection = app.connect({ door: 'desk', who: user }, send);
  };

  socket.on('error', () => {});
  socket.on('close', () => connection?.close());
  socket.on('message', (data) => {
    // What was read before a socket was cut off still arrives.
    if (socket.readyState !== socket.OPEN) return;
    try {
      if (connection) connection.receive(String(data));
      else signIn(String(data));
    } catch (error) {
      warn(`Desk: ${messageOf(error)}`);
      socket.terminate();
    }
  });
}
