import { once } from 'node:events';
import { lstatSync, mkdirSync, unlinkSync } from 'node:fs';
import { connect, type Server, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { hasCode } from './errors.ts';

/** The size of `sun_path`, less its terminator. Node would silently cut a longer path short. */
const LONGEST_PATH = process.platform === 'darwin' ? 103 : 107;

export class AlreadyRunning extends Error {}

function checkLength(path: string): void {
  if (Buffer.byteLength(path) <= LONGEST_PATH) return;
  throw new Error(
    `${path} is too long for a socket (${LONGEST_PATH} bytes). Set MICROBRIDGE_SOCKET to a shorter path.`,
  );
}

/** Undefined if nothing listens there. */
export async function dial(path: string): Promise<Socket | undefined> {
  checkLength(path);
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED', 'ENOTSOCK')) return undefined;
    throw error;
  }
}

/** Listens on a socket that only this user can open, in place of one that a dead process left behind. */
export async function listenPrivately(server: Server, path: string): Promise<void> {
  checkLength(path);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (existing) {
    if (!existing.isSocket()) throw new Error(`${path} is in the way: it is not a socket. Move it, and try again.`);
    const rival = await dial(path);
    rival?.destroy();
    if (rival) throw new AlreadyRunning(`A daemon is already running on ${path}.`);
    unlinkSync(path);
  }
  // The bind happens inside listen(), so the socket is never open to others, even for a moment.
  const mask = process.umask(0o177);
  try {
    server.listen(path);
  } finally {
    process.umask(mask);
  }
  await once(server, 'listening');
}
