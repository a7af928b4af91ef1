import { builtInAgents } from '../daemon/agents.ts';
import { type Daemon, startDaemon } from '../daemon/daemon.ts';
import { messageOf } from '../protocol/text.ts';
import { diagnosticLog } from '../system/diagnostics.ts';
import { userHome } from '../system/home.ts';
import { AlreadyRunning } from '../system/unix-socket.ts';
import type { LaunchReport } from './launch.ts';
import { untilInputEnds, untilTerminated } from './lifetime.ts';
import { print } from './output.ts';

function tellLauncher(report: LaunchReport): void {
  process.send?.(report, undefined, undefined, () => {});
}

export async function daemon(options: { stop?: boolean; exitWithParent?: boolean }): Promise<void> {
  if (options.stop) return stopRunningDaemon();
  const home = userHome();
  const warn = diagnosticLog(home.log);
  const terminated = untilTerminated();
  let running: Daemon;
  try {
    running = await startDaemon({ home, agents: builtInAgents(home), warn });
  } catch (error) {
    const taken = error instanceof AlreadyRunning;
    const message = messageOf(error) + (taken ? ' To stop it: flybridge daemon --stop' : '');
    tellLauncher({ state: taken ? 'taken' : 'failed', message });
    throw new Error(message);
  }
  // A fault in handling one agent's message must not take every other session off the page.
  process.on('uncaughtException', (error) => warn(`Unexpected: ${error?.stack ?? error}`));
  process.stderr.on('error', () => {});
  tellLauncher({ state: 'ready' });
  print(
    { socket: home.socket, deskUrl: running.deskUrl },
    () => `Flybridge is listening on ${home.socket} and ${running.deskUrl}\nRun flybridge to sign in to the page.`,
  );

  await Promise.race([terminated, ...(options.exitWithParent ? [untilInputEnds()] : [])]);
  await running.close();
  process.exit();
}

async function stopRunningDaemon(): Promise<void> {
  const connection = await (await import('./client.ts')).connectIfRunning();
  if (connection) {
    process.kill(connection.mirror.machine.pid, 'SIGTERM');
    await connection.closed;
  }
  print({ stopped: connection !== undefined }, () => (connection ? 'Stopped.' : 'The daemon was not running.'));
}
