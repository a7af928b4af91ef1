// Writes the pictures in docs/images/ from `flybridge demo`, in a throw-away HOME.
import type { BrowserContextOptions, Page } from 'playwright-core';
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
  await browser.close();
} finally {
  await sandbox.close();
}
