import { afterAll, beforeAll, expect, test } from 'vitest';
import { cards, launchBrowser, openPage, press } from '../support/browser.ts';
import { claude, codex, useWorld } from './hosts.ts';

const context = useWorld();
beforeAll(async () => {
  context.browser = await launchBrowser(context.world);
});
afterAll(() => context.browser.close());

test('Claude Code and Codex wait at once; on the page one prompt of each is allowed and one denied, and a third is answered in its terminal', async () => {
  const { world, browser } = context;
  const page = await openPage(browser, (await world.json('--no-open')).link);
  const hosts = [claude, codex];
  for (const host of hosts) {
    host.terminal = await world.open(host.command);
    const steps = ['allowed', 'denied', 'by-hand'].map((name) => ({ run: `touch ${host.agent}-${name}` }));
    await host.terminal.submit(world.model.script(...steps, { say: `${host.agent} has finished.` }).prompt);
  }
  await expect.poll(() => cards(page, /-allowed/).count()).toBe(2);
  expect(await page.title()).toMatch(/^\(2\)/);
  expect((await world.json('status')).sessions.map(({ state }) => state)).toEqual([
    'awaiting_approval',
    'awaiting_approval',
  ]);

  for (const { agent, terminal, dialog } of hosts) {
    expect(world.has(`${agent}-allowed`)).toBe(false);
    await press(cards(page, `${agent}-allowed`), 'Allow');
    await expect.poll(() => world.has(`${agent}-allowed`)).toBe(true);

    await press(cards(page, `${agent}-denied`), 'Deny');
    await cards(page, `${agent}-by-hand`).waitFor();
    await terminal.shows(new RegExp(`${agent}-by-hand.*Yes`, 's'));
    await terminal.answer(dialog, 'Enter');
    await cards(page, `${agent}-by-hand`).waitFor({ state: 'detached' });
    await page.getByText(`${agent} has finished.`).first().waitFor();
    expect([world.has(`${agent}-denied`), world.has(`${agent}-by-hand`)]).toEqual([false, true]);
  }
  const answers = (await world.json('log')).entries.map(({ action, door }) => `${action} ${door}`);
  expect(answers).toEqual(hosts.flatMap(() => ['allow desk', 'deny desk', 'allow terminal']));
  expect(page.faults).toEqual([]);
});
