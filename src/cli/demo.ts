import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { demoAgents } from '../agents/demo/index.ts';
import { startDaemon } from '../daemon/daemon.ts';
import { configFile } from '../system/config-file.ts';
import { homeIn } from '../system/home.ts';
import { openInBrowser } from './browser.ts';
import { untilTerminated } from './lifetime.ts';
import { print, styled } from './output.ts';

export async function demo(options: { open: boolean }): Promise<void> {
  const terminated = untilTerminated();
  const home = homeIn(mkdtempSync(join(tmpdir(), 'flybridge-demo-')));
  try {
    await configFile(home.config).write({ adapters: { claude: { enabled: true } } });
    const daemon = await startDaemon({ home, agents: demoAgents(home.folder), demo: true, warn: console.error });
    if (options.open) openInBrowser(daemon.signInLink());
    const link = daemon.signInLink();
    print({ deskUrl: daemon.deskUrl, link, socket: home.socket }, () =>
      [
        'This is a demo with sample sessions. No agent runs, and none of your settings is touched.',
        `\n  ${styled('cyan', link)}\n`,
        `To try the command line:  MICROBRIDGE_SOCKET=${home.socket} flybridge status`,
        'Press Ctrl+C to end it.',
      ].join('\n'),
    );
    await terminated;
    await daemon.close();
  } finally {
    rmSync(home.folder, { recursive: true, force: true });
  }
}
