import { expect } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { button, gzippedSizeOfLoad, press, signIn } from '../support/browser.ts';
import { go, IPHONE, phoneTest } from './handset.ts';

const test = phoneTest();

async function typeCode(page, code) {
  await page.getByLabel('Sign-in code').fill(code);
  await press(page, 'Sign in');
}

test('the owner link signs in once, and leaves no trace in the address', async ({ site, blank }) => {
  const [page, stranger] = [await blank(), await blank()];
  const { link } = site.gateways[0].owner;
  await signIn(page, link);
  expect(page.url()).toBe(`${site.url}/`);
  await page.reload();
  await textOf(page.getByRole('main')).toContain('No machines yet');
  await stranger.goto(link);
  await textOf(stranger.getByRole('alert')).toContain('wrong, used or expired');
});

test('another device signs in by a typed code, and is out as soon as it is revoked', async ({ site, page, blank }) => {
  await go(page, 'Settings');
  await press(page, 'Get a code');
  await press(page, 'Copy code');
  const code = await page.evaluate(() => navigator.clipboard.readText());
  await press(page, 'Close');
  const other = await blank({ userAgent: 'Mozilla/5.0 (Linux; Android 15) Chrome/130.0 Mobile Safari/537.36' });
  await other.goto(site.url);
  await typeCode(other, 'not it');
  await textOf(other.getByRole('alert')).toContain('wrong');
  await typeCode(other, code.toLowerCase().replaceAll('-', ' '));
  await textOf(other.getByRole('main')).toContain('laptop');

  await press(page.locator('.row', { hasText: 'Chrome on Android' }), 'Revoke');
  await press(page.getByRole('dialog'), 'Revoke');
  await textOf(other.getByRole('alert')).toBe('This device has been signed out.');
  expect(await other.locator('body').innerText()).not.toContain('laptop');
});

test('signing out ends the login and leaves no draft behind', async ({ page, phone }) => {
  await go(page, 'Start');
  await page.getByLabel('Task').fill('Something private');
  await go(page, 'Settings');
  await press(page, 'Sign out');
  await Promise.all([page.waitForEvent('load'), press(page.getByRole('dialog'), 'Sign out').catch(() => {})]);
  await page.getByLabel('Sign-in code').waitFor();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toMatch(/private|token/);
  await expect.poll(() => phone.account.logins.length).toBe(1);
});

test('Safari on iOS only guides, and the installed app then spends the secret', async ({ site, blank }) => {
  const { link, code } = site.gateways[0].owner;
  const safari = await blank(IPHONE);
  const sockets = [];
  safari.on('websocket', (socket) => sockets.push(socket));
  await safari.goto(link);
  await safari.reload();
  await textOf(safari.getByRole('main')).toMatch(/Install Flybridge first.*Add to Home Screen/s);
  await press(safari, 'Copy code');
  expect(await safari.evaluate(() => navigator.clipboard.readText())).toBe(code);

  const app = await blank(IPHONE);
  await app.addInitScript('navigator.standalone = true');
  await app.goto(site.url);
  await typeCode(app, link);
  await go(app, 'Settings');
  await textOf(app.getByRole('region', { name: 'Signed in' })).toContain('The app on iPhone');
  expect(sockets).toEqual([]);
});

test('a guest is invited, sees nothing of the owner’s, and is removed', async ({ page, blank }) => {
  await go(page, 'Settings');
  await page.getByLabel('Name of the person').fill('A guest');
  await page.reload();
  await press(page, 'Invite');
  await press(page, 'Copy link');
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await press(page, 'Close');
  const guest = await blank();
  await signIn(guest, link);
  await textOf(guest.getByRole('main')).toContain('No machines yet');
  await go(guest, 'Settings');
  await countOf(button(guest, 'Sign out')).toBe(1);
  expect(await button(guest, 'Invite').count()).toBe(0);

  await textOf(page.getByRole('region', { name: 'Invitations' })).toMatch(/A guest\s+Joined/);
  await press(page, 'Remove');
  await press(page.getByRole('dialog'), 'Remove');
  await textOf(guest.getByRole('alert')).toContain('signed out');
});

test('it can be installed, and its first screen is within 50 kB gzipped', async ({ open, bridge }) => {
  await bridge.ask();
  let size: () => number;
  const page = await open((page) => (size = gzippedSizeOfLoad(page, 'dist/phone')));
  await button(page, 'Allow').waitFor();
  await page.evaluate(() => navigator.serviceWorker.ready);
  expect(size()).toSatisfy((bytes) => bytes > 20_000 && bytes <= 50_000);
  const devtools = await page.context().newCDPSession(page);
  const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors');
  // Every test's profile is a private one.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  const { errors, data } = await devtools.send('Page.getAppManifest');
  expect([errors, JSON.parse(data).display]).toEqual([[], 'standalone']);
  for (const { src, sizes } of JSON.parse(data).icons) {
    const png = await (await page.request.get(new URL(src, page.url()).href)).body();
    expect(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`).toBe(sizes);
  }
});
