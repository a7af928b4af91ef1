// The page's clock is stopped in these, so "at once" and "later" are exact.
import { expect, test } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { button, cards, NARROW, WIDE } from '../support/browser.ts';
import { stage, stopClock, TIER_C, useStage } from './stage.ts';

useStage();

const [FIRST, SECOND, THIRD] = ['make one', 'make two', 'make three'];
const allowed = (to) => ({ to, decision: 'allow' });

async function inboxOf(commands, size = WIDE) {
  const session = stage.session({ controls: { send: async () => {} } });
  const withdraw = commands.map((command) => session.ask(command));
  const page = await stage.open(size, stopClock);
  await countOf(cards(page)).toBe(commands.length);
  const settle = () => page.clock.runFor(700);
  const aimAt = async (text) => {
    const { x, y, width, height } = await button(cards(page, text), 'Allow').boundingBox();
    return [x + width / 2, y + height / 2];
  };
  /** Answers travel in order, so once a later denial has arrived, any stray allow has too. */
  const heardBeforeDenying = async (text) => {
    await page.clock.runFor(3000);
    await button(cards(page, text), 'Deny').dispatchEvent('click');
    await expect.poll(() => stage.heard.at(-1)?.decision).toBe('deny');
    return stage.heard.slice(0, -1);
  };
  return { session, withdraw, page, settle, aimAt, heardBeforeDenying };
}

test('a card that has just appeared takes no click, and later does', async () => {
  const { page, settle, aimAt, heardBeforeDenying } = await inboxOf([FIRST, SECOND]);
  await page.mouse.click(...(await aimAt(SECOND)));
  await settle();
  await page.mouse.click(...(await aimAt(FIRST)));
  expect(await heardBeforeDenying(SECOND)).toEqual([allowed(FIRST)]);
});

test('a press that began too early does not count when it is released', async () => {
  const { page, settle, aimAt, heardBeforeDenying } = await inboxOf([FIRST]);
  await page.mouse.move(...(await aimAt(FIRST)));
  await page.mouse.down();
  await settle();
  await page.mouse.up();
  expect(await heardBeforeDenying(FIRST)).toEqual([]);
});

test('a card answered elsewhere keeps its place until the pointer leaves', async () => {
  const { page, withdraw, settle, aimAt, heardBeforeDenying } = await inboxOf([FIRST, SECOND]);
  await settle();
  const [first, second] = [await aimAt(FIRST), await aimAt(SECOND)];
  await page.mouse.move(...first);
  withdraw[0]();
  await countOf(page.getByText('No longer waiting.')).toBe(1);
  await page.clock.runFor(5000);
  expect(await aimAt(SECOND)).toEqual(second);
  await page.mouse.click(...first);

  await page.mouse.move(0, 0);
  await expect.poll(() => aimAt(SECOND)).toEqual(first);
  await page.mouse.click(...first);
  expect(await heardBeforeDenying(SECOND)).toEqual([]);
});

test.each([
  ['an older request', ({ session }) => session.ask(THIRD, { raisedAt: 1 }), THIRD],
  ['a banner', () => stage.configure('broken = = ='), 'config.toml'],
])('a card pushed down by %s takes no click', async (_, push, sign) => {
  const inbox = await inboxOf([FIRST]);
  await inbox.settle();
  push(inbox);
  await countOf(inbox.page.getByText(sign)).toBe(1);
  await inbox.page.mouse.click(...(await inbox.aimAt(FIRST)));
  expect(await inbox.heardBeforeDenying(FIRST)).toEqual([]);
});

test('answering one card does not move the next', async () => {
  const { page, session, settle, aimAt } = await inboxOf([SECOND]);
  session.ask(FIRST, { raisedAt: 1, respond: () => new Promise(() => {}) });
  await countOf(cards(page)).toBe(2);
  await settle();
  const second = await aimAt(SECOND);
  await page.mouse.click(...(await aimAt(FIRST)));
  await textOf(page.getByRole('status')).toContain('Waiting for the agent');
  expect(await aimAt(SECOND)).toEqual(second);
});

test('a request that reuses an id is a new card', async () => {
  const { page, session, settle, aimAt, heardBeforeDenying } = await inboxOf([]);
  const withdraw = session.ask(FIRST, { key: 'same', raisedAt: 1 });
  await countOf(cards(page)).toBe(1);
  await settle();
  await page.keyboard.press('j');
  await settle();
  withdraw();
  session.ask(SECOND, { key: 'same', raisedAt: 1 });
  await textOf(cards(page)).toContain(SECOND);
  await page.keyboard.press('a');
  await page.mouse.click(...(await aimAt(SECOND)));
  expect(await heardBeforeDenying(SECOND)).toEqual([]);
});

test('the second click of a double click never counts, however slow', async () => {
  const { page, settle, aimAt, heardBeforeDenying } = await inboxOf([FIRST, SECOND]);
  await settle();
  await page.mouse.click(...(await aimAt(FIRST)));
  await countOf(cards(page)).toBe(1);
  await settle();
  await page.mouse.move(...(await aimAt(SECOND)));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await heardBeforeDenying(SECOND)).toEqual([allowed(FIRST)]);
});

test('repeated taps do not reach the next card, before or as it slides up', async () => {
  const { page, settle, aimAt, heardBeforeDenying } = await inboxOf([FIRST, SECOND], NARROW);
  await settle();
  const spot = await aimAt(FIRST);
  await page.touchscreen.tap(...spot);
  await textOf(page.getByRole('status')).toBe('Allowed.');
  await page.touchscreen.tap(...spot);
  await page.clock.runFor(1400);
  await expect.poll(() => aimAt(SECOND)).toEqual(spot);
  await page.touchscreen.tap(...spot);
  expect(await heardBeforeDenying(SECOND)).toEqual([allowed(FIRST)]);
});

test('keys act on the selected request alone, and the selection does not move on by itself', async () => {
  const { page, settle, heardBeforeDenying } = await inboxOf([FIRST, SECOND, THIRD]);
  const press = async (...keys) => {
    for (const key of keys) {
      await page.keyboard.press(key);
      await settle();
    }
  };
  await press('a', 'a', 'j', 'a');
  await countOf(cards(page)).toBe(2);
  await press('a', 'a', 'a', 'a', 'j', 'd');
  await countOf(cards(page)).toBe(1);
  await page.keyboard.press('j');
  await page.keyboard.press('a');
  expect(stage.heard).toEqual([allowed(FIRST), { to: SECOND, decision: 'deny' }]);
  stage.heard.length = 0;
  expect(await heardBeforeDenying(THIRD)).toEqual([]);
});

test.each(['a', 'Enter'])('holding %s down does not answer once the card is ready', async (key) => {
  const { page, settle, heardBeforeDenying } = await inboxOf([FIRST]);
  await button(page, 'Allow').focus();
  await page.keyboard.down(key);
  await settle();
  await page.keyboard.down(key);
  await page.keyboard.up(key);
  expect(await heardBeforeDenying(FIRST)).toEqual([]);
});

test('typing is never a shortcut, in a field or astray', async () => {
  const { page, settle, heardBeforeDenying } = await inboxOf([FIRST]);
  await settle();
  for (const letter of 'just add a test') {
    await page.keyboard.press(letter);
    await page.clock.runFor(200);
  }
  await settle();
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'Tidy the parser' }).first().click();
  const field = page.getByLabel('Message', { exact: true });
  await field.focus();
  for (const letter of 'jad?c') {
    await settle();
    await page.keyboard.press(letter);
  }
  expect(await field.inputValue()).toBe('jad?c');
  expect(await heardBeforeDenying(FIRST)).toEqual([]);
});

test('Tier C takes a second key', async () => {
  const { page, settle } = await inboxOf([TIER_C]);
  await page.keyboard.press('j');
  await settle();
  await page.keyboard.press('a');
  await textOf(page.locator('button:focus')).toBe('Allow');
  expect(await page.locator('button:focus').getAttribute('aria-disabled')).toBeNull();
  await page.keyboard.press('Enter');
  await expect.poll(() => stage.heard).toEqual([allowed(TIER_C)]);
});
