import { hostname } from 'node:os';
import { BusServer } from '../bus/server.ts';
import type { Agent } from '../core/agent.ts';
import { AppServer } from '../core/app-server.ts';
import { Core } from '../core/core.ts';
import { Logins, type SavedLogins } from '../desk/logins.ts';
import { DeskServer } from '../desk/server.ts';
import type { ConfigFile } from '../protocol/config.ts';
import { systemClock } from '../system/clock.ts';
import { configFile } from '../system/config-file.ts';
import { sha256 } from '../system/hash.ts';
import { type Home, makeHome, userName } from '../system/home.ts';
import { VERSION } from '../system/installation.ts';
import { systemPaths } from '../system/paths.ts';
import { SqliteStore } from '../system/store.ts';
import { watchPath } from '../system/watch.ts';
import { LinkSwitch } from './link-switch.ts';

/** Any free port is taken if this one is not. */
const USUAL_PORT = 7359;

interface DaemonOptions {
  home: Home;
  agents: Agent[];
  demo?: boolean;
  warn(message: string): void;
}

export interface Daemon {
  deskUrl: string;
  signInLink(): string;
  close(): Promise<void>;
}

export async function startDaemon({ home, agents, demo = false, warn }: DaemonOptions): Promise<Daemon> {
  makeHome(home);
  const store = new SqliteStore(home.database);
  const lastGoodConfig = store.kept<ConfigFile>('config');
  const lastPort = store.kept<number>('desk port');
  const configStorage = configFile(home.config);
  const worktrees = () => import('../system/worktrees.ts');
  const ports = { worktrees, store, configStorage, clock: systemClock, paths: systemPaths, sha256, warn };
  const core = new Core(ports, agents, lastGoodConfig.get());
  core.settings.changed.on(() => lastGoodConfig.set(core.settings.config));

  const app = new AppServer(core, {
    name: hostname(),
    version: VERSION,
    pid: process.pid,
    demo,
    get deskUrl() {
      return desk.url;
    },
    signInLink: () => desk.signInLink(),
  });
  const desk: DeskServer = new DeskServer(app, new Logins(store.kept<SavedLogins>('desk logins')), userName(), warn);
  let markReady!: () => void;
  const bus = new BusServer(core, app, new Promise((resolve) => (markReady = resolve)));
  const stopWatchingConfig = watchPath(home.config, () => void core.settings.reload());

  const link = new LinkSwitch(home, core, store, app);

  const close = async (): Promise<void> => {
    stopWatchingConfig();
    await link.close();
    desk.close();
    bus.stopServing();
    await core.close();
    bus.close();
    store.close();
  };
  try {
    await bus.listen(home.socket);
    await core.start();
    // A browser keeps its sign-in by port, so the port should last.
    const { desk_port: fixedPort } = core.settings.config;
    await desk.listen(fixedPort ?? lastPort.get() ?? (demo ? 0 : USUAL_PORT), fixedPort !== undefined);
    if (desk.port !== lastPort.get()) lastPort.set(desk.port);
    await link.start();
  } catch (error) {
    await close();
    throw error;
  }
  markReady();
  return { deskUrl: desk.url, signInLink: () => desk.signInLink(), close };
}
