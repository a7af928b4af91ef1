import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where Flybridge keeps its files. */
export interface Home {
  folder: string;
  socket: string;
  config: string;
  database: string;
  log: string;
  pairing: string;
}

export function homeIn(folder: string): Home {
  return {
    folder,
    socket: join(folder, 'microbridged.sock'),
    config: join(folder, 'config.toml'),
    database: join(folder, 'flybridge.db'),
    pairing: join(folder, 'pairing.json'),
    log: join(folder, 'flybridge.log'),
  };
}

export function makeHome({ folder }: Home): void {
  mkdirSync(folder, { recursive: true });
  chmodSync(folder, 0o700);
}

export function userHome(): Home {
  const home = homeIn(join(homedir(), '.microbridge'));
  const { MICROBRIDGE_SOCKET: socket, MICROBRIDGE_CONFIG: config } = process.env;
  return { ...home, socket: resolve(socket || home.socket), config: resolve(config || home.config) };
}

/** The account that runs this process, for the log. */
export function userName(): string {
  return process.env.USER ?? process.env.LOGNAME ?? `uid ${process.getuid?.()}`;
}
