import { expect, test } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { cards, press } from '../support/browser.ts';
import { stage, useStage } from './stage.ts';

useStage();

/** A headless browser has no desktop, and its tab is always in front. */
function fakeDesktop() {
  globalThis.notices = [];
  document.hasFocus = () => globalThis.inFront === true;
  globalThis.Notification = class {
    static permission = 'default';
    static requestPermission = async () => 'granted';
    constructor(title, { body }) {
      notices.push(Object.assign(this, { text: `${title} | ${body}`, open: true }));
    }
    close() {
      this.open = false;
    }
  };
}

async function openBehind() {
  const page = await stage.open(undefined, (blank) => blank.addInitScript(fakeDesktop));
  const notices = () => page.evaluate(() => globalThis.notices.map(({ text, open }) => (open ? text : 'closed')));
  return { page, notices };
}

test('they are opt-in, come only when the tab is behind, lead to their request and go with it', async () => {
  const { page, notices } = await openBehind();
  const session = stage.session();
  const ask = async (command) => {
    const withdraw = session.ask(command);
    await countOf(cards(page, command)).toBe(1);
    return withdraw;
  };
  await ask('make before');
  await press(page, 'Notifications');
  await page.evaluate('inFront = true');
  await ask('make in front');
  await page.evaluate('inFront = false');
  const withdraw = await ask('make withdrawn');
  await ask('make clicked');
  withdraw();
  await expect.poll(notices).toEqual(['closed', 'project: Run a command | $ make clicked']);

  await page.getByRole('link', { name: 'Log' }).click();
  await page.evaluate('notices[1].onclick()');
  await textOf(page.locator('article:focus')).toContain('make clicked');
});

test('a restart repeats none, and a flood becomes one summary', async () => {
  const { page, notices } = await openBehind();
  await press(page, 'Notifications');
  const raise = () => stage.session({ id: 'claude:same' }).ask('make', { key: 'same' });
  raise();
  await expect.poll(notices).toHaveLength(1);
  await stage.stop();
  await stage.restart();
  await countOf(cards(page)).toBe(0);
  raise();
  await countOf(cards(page)).toBe(1);
  const session = stage.session();
  for (let index = 0; index < 10; index++) session.ask(`make ${index}`);
  await countOf(cards(page)).toBe(11);
  expect((await notices()).slice(1)).toEqual([expect.stringContaining('Several agents need you')]);
});
