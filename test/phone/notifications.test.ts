import { expect } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { button, cards, press } from '../support/browser.ts';
import { until } from '../support/until.ts';
import { deliver, go, phoneTest, standInForPushService, tap, turnOnPush } from './handset.ts';

const test = phoneTest().extend({
  subscribed: async ({ site, open, bridge: _ }, use) => {
    const page = await open((page) => standInForPushService(page, site.receiver));
    await turnOnPush(page);
    await use(page);
  },
});

test('a test push counts as received only once the service worker has shown it', async ({ site, subscribed: page }) => {
  await press(page, 'Send a test');
  await textOf(page.getByRole('status')).toContain('Not received yet');
  expect(await deliver(page, site.receiver.pushes[0])).toEqual({ title: 'Flybridge', body: 'Notifications work.' });
  await textOf(page.getByRole('status')).toContain('Received on this device');
});

test('a tap on a push opens that request, in the open app or in a new one', async ({
  site,
  subscribed: page,
  bridge,
}) => {
  for (const name of ['first', 'second']) await bridge.ask(`$ make ${name}`, { providerRequestId: name });
  await site.pass(5000, bridge);
  const notice = await until(() => site.receiver.pushes.find(({ body }) => body.includes('second')));
  const { title, body } = await deliver(page, notice);
  expect([title, body]).toEqual(['shop: Run a command', '$ make second']);
  await tap(page, notice);
  await textOf(page.locator('article:focus')).toContain('make second');
  await page.goto('about:blank');
  await page.goto(notice.url);
  await textOf(page.locator('article:focus')).toContain('make second');
  expect([await cards(page).count(), bridge.envelopes]).toEqual([2, []]);
});

test('each topic is optional, and so is all of it', async ({ subscribed: page, phone }) => {
  const held = () => expect.poll(() => phone.account.logins.at(-1).push?.topics);
  await page.getByRole('switch', { name: 'Finished turns' }).click();
  await held().toEqual({ request: true, failed: true, finished: false });
  await page.getByRole('switch', { name: 'Push to this device' }).click();
  await held().toBeUndefined();
});

test('a subscription that ends, at either end, is shown and can be renewed', async ({ site, subscribed: page }) => {
  const banner = page.getByRole('alert').filter({ hasText: 'Notifications have stopped' });
  site.receiver.status = 410;
  await press(page, 'Send a test');
  await countOf(banner).toBe(1);
  await turnOnPush(page);
  await countOf(banner).toBe(0);
  await page.evaluate(() => localStorage.removeItem('subscription'));
  await page.reload();
  await countOf(banner).toBe(1);
});

test('a browser that blocks notifications says how to mend that', async ({ open }) => {
  const page = await open(undefined, { permissions: [] });
  await go(page, 'Settings');
  await page.getByRole('switch').click();
  await textOf(page.getByRole('alert')).toContain('blocked');
  expect(await page.getByRole('switch').isChecked()).toBe(false);
});

test('a webhook is added, tested and removed', async ({ site: { receiver }, page }) => {
  await go(page, 'Settings');
  await page.getByLabel('Webhook address').fill('not an address');
  await press(page, 'Add');
  await textOf(page.getByRole('alert')).toContain('not a URL');
  await page.getByLabel('JSON').check();
  await page.getByLabel('Webhook address').fill(`${receiver.origin}/hook`);
  await page.reload();
  await press(page, 'Add');
  await press(page, 'Send a test');
  await textOf(page.getByRole('status')).toContain('Accepted');
  expect(JSON.parse(receiver.received[0].body).topic).toBe('test');
  await press(page, 'Remove');
  await countOf(button(page, 'Add')).toBe(1);
  expect(await page.getByLabel('Webhook address').inputValue()).toBe('');
});
