import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { AxeResults } from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { chromiumPath } from './programs.ts';
import { checkout } from './sandbox.ts';

export const WIDE = { viewport: { width: 1280, height: 860 } };
export const NARROW = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

/** Chromium in a sandbox's HOME and environment, so that closing the sandbox ends it too. */
export function launchBrowser(sandbox: { env: Record<string, string> }): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath(), env: sandbox.env });
}

/** A blank page in a profile of its own. `faults` gathers its exceptions and console errors, CSP violations among them. */
export async function newPage(browser: Browser, options: BrowserContextOptions = WIDE) {
  const page = await (await browser.newContext(options)).newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  return Object.assign(page, { faults });
}

export async function signIn(page: Page, link: string): Promise<void> {
  await page.goto(link);
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
}

/** Opens a sign-in link, such as the `link` of `flybridge --json --no-open`, and waits for the inbox. */
export async function openPage(browser: Browser, link: string, options?: BrowserContextOptions) {
  const page = await newPage(browser, options);
  await signIn(page, link);
  return page;
}

/** The request cards, or those that hold the text. */
export function cards(page: Page, text?: string | RegExp): Locator {
  return page.getByRole('article').filter({ hasText: text });
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true });
}

/** Clicks a button once it is ready. If its card moves at that very moment the page refuses the click, so this clicks again. */
export async function press(within: Page | Locator, name: string): Promise<void> {
  const target = await button(within, name).elementHandle();
  for (;;) {
    const click = await target.evaluateHandle((element) => {
      const record = { taken: false };
      element.addEventListener('click', () => Object.assign(record, { taken: !element.ariaDisabled }), true);
      return record;
    });
    await target.click();
    if (await click.evaluate(({ taken }) => taken)) return;
  }
}

/** Once the landmark shows and all is still: axe's violations, and whatever overflows to the side. */
export async function screenFaults(landmark: Locator): Promise<string[]> {
  const page = landmark.page();
  await landmark.first().waitFor();
  await page.evaluate(() => Promise.allSettled(document.getAnimations().map(({ finished }) => finished)));
  const overflowing = await page.$$eval('html, .scroller, dialog', (all) =>
    all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => `overflow: ${each.className}`),
  );
  return [...(await accessibilityFaults(page)), ...overflowing];
}

/** Call it before the page loads. The function that it returns adds up all that has been fetched since. */
export function gzippedSizeOfLoad(page: Page, folder: string): () => number {
  const paths = new Set<string>();
  page.context().on('request', (request) => paths.add(new URL(request.url()).pathname));
  const sizeOf = (path: string) => statSync(join(checkout, folder, `${path === '/' ? 'index.html' : path}.gzip`)).size;
  return () => [...paths].reduce((sum, path) => sum + sizeOf(path), 0);
}

async function accessibilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate<AxeResults>('axe.run({ resultTypes: ["violations"] })');
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}
