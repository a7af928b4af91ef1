import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { limits } from '../protocol/limits.ts';
import { userHome } from '../system/home.ts';
import { builtFile } from '../system/installation.ts';

/** What a daemon that was started in the background tells its starter. `taken`: something else holds its place. */
export type LaunchReport = { state: 'ready' } | { state: 'taken' | 'failed'; message: string };

/** Starts the daemon in the background, and gives what `connect` gets from it. */
export async function launchDaemon<T>(connect: () => Promise<T | undefined>): Promise<T> {
  const deadline = Date.now() + limits.shutdownMs;
  // Whatever holds the place may be starting, and will then serve us too, or be on its way out.
  for (;;) {
    const report = await spawnDaemon();
    const connection = report.state === 'failed' ? undefined : await connect();
    if (connection) return connection;
    if (report.state === 'failed' || Date.now() > deadline) {
      throw new Error(`The daemon did not start. ${'message' in report ? report.message : `See ${userHome().log}.`}`);
    }
  }
}

async function spawnDaemon(): Promise<LaunchReport> {
  const { socket, config, log } = userHome();
  const child = spawn(process.execPath, [builtFile('flybridge.js'), 'daemon'], {
    cwd: homedir(),
    env: { ...process.env, MICROBRIDGE_SOCKET: socket, MICROBRIDGE_CONFIG: config },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const report = await new Promise<LaunchReport>((resolve) => {
    child.once('message', (message) => resolve(message as LaunchReport));
    child.once('error', (error) => resolve({ state: 'failed', message: error.message }));
    child.once('disconnect', () => resolve({ state: 'failed', message: `It exited. See ${log}.` }));
  });
  if (child.connected) child.disconnect();
  child.unref();
  return report;
}
