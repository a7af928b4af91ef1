import { gzippedSizeOfLoad, launchBrowser, newPage, signIn } from '../test/support/browser.ts';
import { BusClient } from '../test/support/bus-client.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Row, row } from './measure.ts';

/** All that Chromium fetches to show the desk's inbox: with a request in it, and with the demo's messages too. */
export async function page(): Promise<Row[]> {
  const sandbox = new Sandbox();
  const browser = await launchBrowser(sandbox);
  const kilobytesFor = async (link: string): Promise<number> => {
    const tab = await newPage(browser);
    const size = gzippedSizeOfLoad(tab, 'dist/web');
    await signIn(tab, link);
    await tab.waitForLoadState('networkidle');
    return size() / 1000;
  };
  try {
    await sandbox.startDaemon();
    (await BusClient.adapter(sandbox.socket, 'bench')).status('bench:1', 'awaiting_approval');
    return [
      row('First screen, gzipped', await kilobytesFor((await sandbox.json('--no-open')).link), 'kB', 50),
      row(
        'The same with the Markdown parser, which follows it',
        await kilobytesFor((await sandbox.serve(['demo'])).link),
        'kB',
      ),
    ];
  } finally {
    await browser.close();
    await sandbox.close();
  }
}
