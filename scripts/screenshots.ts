// Writes the pictures in docs/images/ from `flybridge demo` and a gateway, in a throw-away HOME.
import type { BrowserContextOptions, Page } from 'playwright-core';
import { ownerOf } from '../test/gateway/support/phone.ts';
import { button, cards, launchBrowser, NARROW, openPage } from '../test/support/browser.ts';
import { Sandbox } from '../test/support/sandbox.ts';

const DESK = { viewport: { width: 1200, height: 860 } };

const sandbox = new Sandbox();
try {
  const { socket } = await sandbox.serve(['demo', '--no-open']);
  sandbox.env.MICROBRIDGE_SOCKET = socket;
  const browser = await launchBrowser(sandbox);

  const shoot = async (name: string, options: BrowserContextOptions, go?: (page: Page) => Promise<void>) => {
    const page = await openPage(browser, (await sandbox.json('--no-open')).link, options);
    await go?.(page);
    await page.locator('.markdown code').first().waitFor();
    await button(cards(page).first(), 'Allow').and(page.locator(':not([aria-disabled])')).waitFor();
    await page.screenshot({ path: `docs/images/${name}.png`, animations: 'disabled' });
  };
  await shoot('inbox-light', { ...DESK, colorScheme: 'light' });
  await shoot('inbox-dark', { ...DESK, colorScheme: 'dark' });
  await shoot('session', DESK, (page) => page.locator('.session-row').first().click());
  await shoot('phone', NARROW);

  // The gateway's app, with two sample machines.
  const gateway = await sandbox.serve(['gateway', '--port', '0']);
  const owner = await ownerOf(gateway, gateway.url);
  const [laptop, server] = [await owner.pair(), await owner.pair({ deviceName: 'build-server' })];
  await laptop.connect([laptop.summary('working', { displayName: 'Add a discount code field' })]);
  await laptop.ask('$ npm install zod', { hints: { packageInstall: true, networkAccess: true } });
  server.project.displayName = 'api';
  await server.connect([server.summary('working', { displayName: 'Speed up the import' })]);
  const page = await openPage(browser, (await owner.ask('new_sign_in_code')).link, { ...NARROW, deviceScaleFactor: 2 });
  await button(page, 'Allow').click({ trial: true });
  await page.screenshot({ path: 'docs/images/gateway-inbox.png', animations: 'disabled' });
  await browser.close();
} finally {
  await sandbox.close();
}
