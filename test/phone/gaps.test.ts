import { expect } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { button, cards, press } from '../support/browser.ts';
import { until } from '../support/until.ts';
import { network, phoneTest } from './handset.ts';

const test = phoneTest().extend({
  shaky: async ({ open, bridge: _ }, use) => {
    let line: Awaited<ReturnType<typeof network>>;
    const page = await open(async (page) => {
      await page.clock.install();
      line = await network(page);
    });
    await textOf(page.getByRole('region', { name: 'Sessions' })).toContain('Working');
    await use({ page, line });
  },
});

const heldCommand = (socket) => until(() => socket.held.find((frame) => frame.includes('"command"')));

test('after each flap it shows all that happened meanwhile', async ({ shaky: { page, line }, bridge }) => {
  for (const count of [1, 2, 3]) {
    line.isDown = true;
    await line.cut();
    await textOf(page.getByRole('alert')).toContain('Disconnected');
    await textOf(page.getByRole('main')).not.toMatch(/Working|Waiting|Online|Nothing needs you/);
    await countOf(page.getByRole('button', { name: 'Allow', disabled: false })).toBe(0);
    await bridge.ask(`$ make ${count}`, { providerRequestId: `call-${count}` });
    line.isDown = false;
    await countOf(cards(page)).toBe(count);
  }
});

test('it outlasts a restart of the gateway', async ({ site, page, bridge }) => {
  await page.locator('.session-row').click();
  await site.restart();
  await bridge.connect();
  await bridge.tell('session.event', bridge.said('Said after the restart.'));
  await textOf(page.getByLabel('Activity')).toContain('Said after the restart.');
});

test('a socket that dies without closing is noticed and replaced', async ({ shaky: { page, line }, bridge }) => {
  line.goSilent();
  await bridge.ask();
  await page.clock.runFor(26_000);
  await countOf(cards(page)).toBe(1);
});

test('after sleep the old state is withdrawn at once, without waiting on the old socket', async ({
  shaky: { page, line },
  bridge,
}) => {
  // With the clock stopped, no timer can come to its rescue.
  await page.clock.pauseAt(Date.now() + 600_000);
  await bridge.update('working', { displayName: 'Before sleep' });
  await textOf(page.getByRole('region', { name: 'Sessions' })).toMatch(/Before sleep\s+Working/);
  await page.clock.setSystemTime(Date.now() + 3_600_000);
  line.goSilent();
  await bridge.ask();
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
  await countOf(cards(page)).toBe(1);
});

test('an approval that was held up on the way is never delivered', async ({ site, shaky: { page, line }, bridge }) => {
  await bridge.ask();
  await button(page, 'Allow').waitFor();
  const socket = line.goSilent();
  await press(page, 'Allow');
  const frame = await heldCommand(socket);
  await site.pass(31_000, bridge);
  socket.isSilent = false;
  socket.far.send(frame);
  await textOf(cards(page).getByRole('alert')).toContain('too long to reach the gateway');
  expect(bridge.envelopes).toEqual([]);
});

test('an approval that was lost is not sent again on reconnecting', async ({ shaky: { page, line }, bridge }) => {
  await bridge.ask();
  await button(page, 'Allow').waitFor();
  const socket = line.goSilent();
  await press(page, 'Allow');
  await heldCommand(socket);
  await line.cut();
  await textOf(cards(page).getByRole('alert')).toContain('Outcome unknown');
  await press(page, 'Deny');
  expect((await bridge.command()).payload.decision).toBe('deny');
});

test('a message that was lost, sent again, and then arrives after all, acts once', async ({
  shaky: { page, line },
  bridge,
}) => {
  bridge.onCommand = (body) => bridge.ack(body);
  await page.locator('.session-row').click();
  await page.getByLabel('Message', { exact: true }).fill('Only once');
  const socket = line.goSilent();
  await press(page, 'Steer');
  const frame = await heldCommand(socket);
  await page.reload();
  await press(page, 'Steer');
  await textOf(page.getByLabel('Activity')).toContain('Only once');
  line.sockets.at(-1).far.send(frame);
  await press(page, 'Stop');
  await expect
    .poll(() => bridge.envelopes.map(({ body }) => body.type))
    .toEqual(['agent.send_instruction', 'agent.stop_session']);
});

test('a phone whose clock is an hour slow can still answer', async ({ open, bridge }) => {
  await bridge.ask();
  const page = await open((page) => page.clock.install({ time: Date.now() - 3_600_000 }));
  await press(page, 'Allow');
  expect((await bridge.command()).payload.decision).toBe('allow');
});
