import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { userHome } from '../system/home.ts';
import { builtFile } from '../system/installation.ts';

/** What a daemon that was started in the background tells its starter. */
export type LaunchReport = { ready: true } | { ready: false; error: string };

/** Starts the daemon in the background, and waits until it serves. */
export async function launchDaemon(): Promise<void> {
  const { socket, config, log } = userHome();
  const child = spawn(process.execPath, [builtFile('flybridge.js'), 'daemon'], {
    cwd: homedir(),
    env: { ...process.env, MICROBRIDGE_SOCKET: socket, MICROBRIDGE_CONFIG: config },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const report = await new Promise<LaunchReport>((resolve) => {
    child.once('message', (message) => resolve(message as LaunchReport));
    child.once('error', (error) => resolve({ ready: false, error: error.message }));
    child.once('disconnect', () => resolve({ ready: false, error: `It exited. See ${log}.` }));
  });
  if (child.connected) child.disconnect();
  child.unref();
  if (!report.ready) throw new Error(`The daemon did not start. ${report.error}`);
}
