import type { Socket } from 'node:net';
import type { ServerMessage } from '../protocol/app.ts';
import { AppClient, type Mirror } from '../protocol/app-client.ts';
import { parseJson } from '../protocol/json.ts';
import { limits } from '../protocol/limits.ts';
import { agentMarker } from '../system/agent-markers.ts';
import { userHome, userName } from '../system/home.ts';
import { readLines } from '../system/lines.ts';
import { dial } from '../system/unix-socket.ts';

export interface Connection {
  app: AppClient;
  /** As it was on connecting. */
  mirror: Mirror;
  onChange?(mirror: Mirror): void;
  closed: Promise<void>;
  close(): void;
}

function converse(socket: Socket): Promise<Connection> {
  const write = (message: object): void => void socket.write(`${JSON.stringify(message)}\n`);
  const app = new AppClient(write);
  const closed = new Promise<void>((resolve) => socket.on('close', () => resolve()).on('error', () => {}));
  void closed.then(() => app.close());

  return new Promise((resolve, reject) => {
    const giveUp = (why: string): void => {
      reject(new Error(why));
      socket.destroy();
    };
    const deadline = setTimeout(
      () => giveUp('The daemon does not answer. End its process, and run flybridge to start another.'),
      limits.agentReplyMs,
    ).unref();
    void closed.then(() => giveUp('The daemon closed the connection. Run flybridge to start it again.'));
    readLines(socket, {
      limit: Number.POSITIVE_INFINITY,
      onOverflow: () => {},
      onLine: (line) => {
        const message = parseJson(line) as ServerMessage | undefined;
        if (message && (message.type !== 'snapshot' || message.snapshot?.machine)) app.receive(message);
        else giveUp('Another program, not Flybridge, is running on this socket. Stop it, or set MICROBRIDGE_SOCKET.');
      },
    });

    const caller = { user: userName(), run_by_agent: agentMarker() };
    write({ type: 'hello', adapter: 'flybridge', protocol_version: 0, role: 'ui', app: caller });
    let connection: Connection | undefined;
    app.subscribe((mirror) => {
      clearTimeout(deadline);
      connection?.onChange?.(mirror);
      connection ??= { app, mirror, closed, close: () => socket.destroy() };
      resolve(connection);
    });
  });
}

export async function connectIfRunning(): Promise<Connection | undefined> {
  const socket = await dial(userHome().socket);
  return socket && converse(socket);
}

/** Runs `use` on a connection to the daemon. With `start`, one is started if none is running. */
export async function withDaemon<T>(use: (daemon: Connection) => T | Promise<T>, { start = false } = {}): Promise<T> {
  let daemon = await connectIfRunning();
  if (!daemon && start) daemon = await (await import('./launch.ts')).launchDaemon(connectIfRunning);
  if (!daemon) throw new Error('The daemon is not running. Start it with: flybridge');
  try {
    return await use(daemon);
  } finally {
    daemon.close();
  }
}
