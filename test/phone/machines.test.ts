import { expect } from 'vitest';
import { PlainBridge } from '../gateway/support/plain-bridge.ts';
import { countOf, textOf } from '../support/assertions.ts';
import { button, cards, press } from '../support/browser.ts';
import { go, phoneTest } from './handset.ts';

const test = phoneTest();

async function openMachine(page) {
  await go(page, 'Machines');
  await page.getByRole('region', { name: 'Paired' }).getByRole('link', { name: 'laptop' }).click();
}

test('a code is taken however it is typed, and pairs only after the name is shown', async ({ site, open }) => {
  const page = await open();
  const bridge = new PlainBridge(site.url);
  const code = await bridge.beginPairing({ deviceName: '<b>studio</b>' });
  await page.getByRole('link', { name: 'Pair a machine' }).click();
  await page.getByLabel('Pairing code').fill('0000-0000');
  await press(page, 'Look up');
  await textOf(page.getByRole('alert')).toContain('No machine is waiting');
  await page.getByLabel('Pairing code').fill(code.toLowerCase().replace('-', ''));
  await press(page, 'Look up');
  await textOf(page.getByRole('dialog')).toMatch(/<b>studio<\/b>.*darwin 15\.1.*127\.0\.0\.1/s);
  expect((await bridge.pairingStatus()).status).toBe('pending');
  await press(page, 'Pair');
  const paired = page.getByRole('region', { name: 'Paired' });
  await textOf(paired).toMatch(/studio.*Trusts this gateway.*Not yet connected/s);
  await bridge.pairingStatus();
  await bridge.connect();
  await textOf(paired).toContain('Online');
});

test('a pairing link waits through signing in, approves nothing by itself, and can be rejected', async ({
  site,
  blank,
}) => {
  const bridge = new PlainBridge(site.url);
  await bridge.beginPairing();
  const page = await blank();
  await page.goto(bridge.pairing.pairUrl);
  await page.getByLabel('Sign-in code').fill(site.gateways[0].owner.code);
  await press(page, 'Sign in');
  await textOf(page.getByRole('dialog')).toContain('laptop');
  await press(page, 'Reject');
  await countOf(page.getByRole('dialog')).toBe(0);
  expect((await bridge.pairingStatus()).status).toBe('rejected');
});

test('one inbox holds every machine’s requests, and an answer goes to its own', async ({ phone, bridge, open }) => {
  const server = await phone.pair({ deviceName: 'server' });
  await server.connect();
  await bridge.ask('$ make here');
  const { approvalId } = await server.ask('$ make there');
  const page = await open();
  await textOf(cards(page)).toMatch(/laptop.*make here.*server.*make there/s);
  await press(cards(page, 'make there'), 'Deny');
  expect((await server.command()).payload).toMatchObject({ approvalId, decision: 'deny' });
  expect(bridge.envelopes).toEqual([]);
});

test('an offline machine says so, nothing on it reads as working, and nothing can be sent', async ({
  page,
  bridge,
}) => {
  const sessions = page.getByRole('region', { name: 'Sessions' });
  await textOf(sessions).toMatch(/Online.*Working/s);
  await bridge.wire.close();
  await textOf(sessions).toMatch(/Offline for\s+\d+s.*Unknown/s);
  await textOf(page.getByRole('main')).toContain('No machine is online');
  await go(page, 'Start');
  await page.getByLabel('Task').fill('For later');
  await textOf(page.getByRole('main')).toContain('laptop is offline');
  expect(await button(page, 'Start').isDisabled()).toBe(true);

  await bridge.connect();
  await bridge.ask();
  await go(page, 'Inbox');
  await countOf(button(page, 'Allow')).toBe(1);
  await bridge.wire.close();
  await textOf(cards(page)).toContain('laptop is offline, so this cannot be answered');
  await countOf(cards(page).getByRole('button')).toBe(0);
  expect([await page.title(), bridge.envelopes]).toEqual(['Flybridge', []]);
});

test('the policy shows what the machine stored, and a project is removed', async ({ page, bridge }) => {
  await openMachine(page);
  const tierA = page.getByLabel('Allow without asking');
  await tierA.waitFor();
  await countOf(page.getByRole('radio', { checked: true })).toBe(0);
  await tierA.click();
  const declined = await bridge.command();
  expect([declined.payload.smartApprovalsTierA, await tierA.isChecked()]).toEqual([true, false]);
  await bridge.ack(declined, { result: { smartApprovalsTierA: false } });
  await textOf(page.getByRole('status')).toContain('approves nothing automatically');
  expect(await tierA.isChecked()).toBe(false);

  await page.getByLabel('30 min').click();
  await bridge.ack(await bridge.command(), { status: 'failed', message: 'The disk is full.' });
  await textOf(page.getByRole('alert')).toContain('The disk is full.');
  expect(await page.getByLabel('10 min').isChecked()).toBe(true);

  bridge.onCommand = (body) => bridge.ack(body, { result: body.payload });
  await tierA.click();
  await expect.poll(() => tierA.isChecked()).toBe(true);
  await press(page, 'Remove');
  await press(page.getByRole('dialog'), 'Remove');
  await textOf(page.getByRole('region', { name: 'Projects' })).toContain('None yet');
  await page.getByRole('link', { name: 'Log' }).click();
  await textOf(page.getByRole('listitem').first()).toMatch(/remove project.*shop/is);
});

test('revoking a machine asks first, then closes its socket and takes its cards', async ({ page, bridge }) => {
  await bridge.ask();
  await openMachine(page);
  await press(page, 'Revoke');
  await press(page, 'Cancel');
  expect(bridge.wire.isOpen).toBe(true);
  await press(page, 'Revoke');
  await press(page.getByRole('dialog'), 'Revoke');
  await bridge.wire.closed;
  await go(page, 'Inbox');
  await textOf(page.getByRole('main')).toContain('No machines yet');
});
