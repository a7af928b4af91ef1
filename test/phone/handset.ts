import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect } from 'vitest';
import { siteTest } from '../gateway/support/site.ts';
import { launchBrowser, NARROW, newPage, signIn } from '../support/browser.ts';
import { Sandbox } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

export const IPHONE = {
  userAgent:
    'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Mobile Safari/604.1',
};

/** Adds to the gateway's fixtures `blank` and `open`, which make pages, and `page`, which is the owner's. */
export function phoneTest(postgres?) {
  let sandbox: Sandbox;
  let browser: Browser;
  beforeAll(async () => {
    sandbox = new Sandbox();
    browser = await launchBrowser(sandbox);
  });
  afterAll(async () => {
    await browser?.close();
    await sandbox.close();
  });
  return siteTest(postgres).extend({
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    blank: async ({}, use) => {
      const pages = [];
      await use(async (options) => {
        const permissions = ['notifications', 'clipboard-read', 'clipboard-write'];
        pages.push(await newPage(browser, { ...NARROW, permissions, ...options }));
        return pages.at(-1);
      });
      // The browser itself logs each attempt to reach a gateway that a test has stopped.
      const faults = pages.flatMap((page) => page.faults).filter((fault) => !/^WebSocket connection/.test(fault));
      for (const page of pages) await page.context().close();
      expect(faults).toEqual([]);
    },
    open: ({ phone, blank }, use) =>
      use(async (prepare, options) => {
        const page = await blank(options);
        await prepare?.(page);
        await signIn(page, (await phone.ask('new_sign_in_code')).link);
        return page;
      }),
    page: async ({ open, bridge: _ }, use) => use(await open()),
  });
}

export function go(page, name) {
  return page.getByRole('navigation').getByRole('link', { name }).click();
}

/** Stands between a page and its gateway. Call it before the page loads. */
export async function network(page) {
  const line = {
    sockets: [],
    /** Whether new sockets are refused. */
    isDown: false,
    /** The newest socket dies without a word. What the page still writes to it is kept. */
    goSilent: () => Object.assign(line.sockets.at(-1), { isSilent: true }),
    cut: () => line.sockets.at(-1).near.close(),
  };
  await page.routeWebSocket(/\/app$/, (near) => {
    if (line.isDown) return near.close();
    const far = near.connectToServer();
    const socket = { near, far, isSilent: false, held: [] };
    near.onMessage((frame) => (socket.isSilent ? socket.held.push(frame) : far.send(frame)));
    far.onMessage((frame) => socket.isSilent || near.send(frame));
    line.sockets.push(socket);
  });
  return line;
}

/** Chromium can reach no push service here, so its subscription is the receiver's. Call it before the page loads. */
export function standInForPushService(page, receiver) {
  return page.addInitScript(
    `{
      const json = ${JSON.stringify(receiver.subscription)};
      const held = () => localStorage.subscription ? {
        toJSON: () => ({ ...json, endpoint: json.endpoint + localStorage.subscription }),
        unsubscribe: async () => localStorage.removeItem('subscription'),
      } : null;
      PushManager.prototype.getSubscription = async () => held();
      PushManager.prototype.subscribe = async ({ applicationServerKey, userVisibleOnly }) => {
        if (!userVisibleOnly || applicationServerKey.length !== 87) throw new Error('Not as browsers want it.');
        localStorage.subscription ??= crypto.randomUUID();
        return held();
      };
    }`,
  );
}

export async function turnOnPush(page) {
  await go(page, 'Settings');
  await page.getByRole('switch', { name: 'Push to this device' }).click();
  await page.getByRole('switch', { name: 'Push to this device', checked: true, disabled: false }).waitFor();
}

/** Hands a decrypted push to the real service worker, and gives the notification that it shows. */
export async function deliver(page, notice) {
  const devtools = await page.context().newCDPSession(page);
  let registration: { registrationId: string; scopeURL: string };
  devtools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations }) => (registration ??= registrations[0]));
  await devtools.send('ServiceWorker.enable');
  const { registrationId, scopeURL } = await until(() => registration);
  const push = { origin: new URL(scopeURL).origin, registrationId, data: JSON.stringify(notice) };
  // Listing notifications while one is being shown can make Chromium drop it, so this waits for the receipt.
  const receipt = page.context().waitForEvent('response', (response) => response.url().endsWith(notice.receiptPath));
  await devtools.send('ServiceWorker.deliverPushMessage', push);
  await receipt;
  return page.evaluate(async (tag) => {
    const [{ title, body }] = await (await navigator.serviceWorker.ready).getNotifications({ tag });
    return { title, body };
  }, notice.tag);
}

/** No tool can tap a real notification, so this raises the event of one in the service worker. */
export function tap(page, { tag }) {
  return page
    .context()
    .serviceWorkers()[0]
    .evaluate(async (tag) => {
      const [notification] = await self.registration.getNotifications({ tag });
      const event = new NotificationEvent('notificationclick', { notification });
      // Only a real tap may raise a window, so that last step is refused.
      await new Promise((done) =>
        self.dispatchEvent(Object.assign(event, { waitUntil: (work) => work.then(done, done) })),
      );
    }, tag);
}

/** A PNG of a camera's size, made in the page. */
export async function photo(page, name = 'photo.png') {
  const base64 = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 4000, height: 3000 });
    Object.assign(canvas.getContext('2d'), { fillStyle: 'teal' }).fillRect(500, 500, 3000, 2000);
    return canvas.toDataURL().split(',')[1];
  });
  return { name, mimeType: 'image/png', buffer: Buffer.from(base64, 'base64') };
}
