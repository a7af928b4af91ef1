import { expect, test } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { button, cards, gzippedSizeOfLoad, press, signIn } from '../support/browser.ts';
import { stage, stopClock, useStage } from './stage.ts';

useStage();

test('a link signs in once, leaves no trace in the address, and the sign-in lasts', async () => {
  const link = stage.daemon.signInLink();
  const page = await stage.blankPage();
  await signIn(page, link);
  expect(page.url()).toBe(stage.daemon.deskUrl);
  await page.reload();
  await textOf(page.locator('h1')).toBe('Inbox');
  await page.goBack();
  expect(page.url()).toBe('about:blank');
  await signIn(page, link);

  const stranger = await stage.blankPage();
  await stranger.goto(link);
  await textOf(stranger.locator('h1')).toBe('That link no longer works');
  await signIn(stranger, stage.daemon.signInLink());
  expect(stranger.url()).toBe(stage.daemon.deskUrl);
});

test('while disconnected nothing can be answered or claims to work, and it comes back by itself', async () => {
  stage.session().ask('make stale');
  stage.session({ title: 'Busy' });
  const page = await stage.open();
  await button(page, 'Allow').click({ trial: true });
  await stage.stop();
  await textOf(page.getByRole('alert')).toContain('Disconnected');
  await textOf(page.getByRole('region', { name: 'Sessions' })).not.toMatch(/Working|Waiting/);
  await expect.poll(() => page.title()).toBe('Disconnected · Flybridge');
  expect(await button(page, 'Allow').isDisabled()).toBe(true);
  await button(page, 'Allow').dispatchEvent('click');

  await stage.restart();
  stage.session().ask('make fresh');
  await textOf(cards(page).locator('pre')).toBe('make fresh');
  expect(await page.getByRole('alert').count()).toBe(0);
  expect(stage.heard).toEqual([]);
});

test('it reconnects without waiting when the network returns', async () => {
  const page = await stage.open(undefined, stopClock);
  await stage.stop();
  await countOf(page.getByRole('alert')).toBe(1);
  await stage.restart();
  await page.evaluate(() => dispatchEvent(new Event('online')));
  await countOf(page.getByRole('alert')).toBe(0);
});

test('the built demo is labelled and answers, and shows as disconnected when it hangs', async () => {
  const demo = await stage.sandbox.serve(['demo', '--no-open']);
  const page = await stage.blankPage();
  await page.clock.install();
  await signIn(page, demo.link);
  await textOf(page.getByRole('main')).toContain('Demo.');
  await press(cards(page, 'npm install'), 'Allow');
  await countOf(cards(page, 'npm install')).toBe(0);

  demo.child.kill('SIGSTOP');
  await page.clock.runFor(30_000);
  await textOf(page.getByRole('alert')).toContain('Disconnected');
  demo.child.kill('SIGCONT');
  await countOf(page.getByRole('alert')).toBe(0);
});

test('the config sets the appearance, and its faults are shown', async () => {
  const page = await stage.open({ colorScheme: 'light' });
  const scheme = () => expect.poll(() => page.evaluate(() => getComputedStyle(document.body).colorScheme));
  await page.emulateMedia({ colorScheme: 'dark' });
  await scheme().toBe('dark');
  stage.configure('appearance = "light"\n');
  await scheme().toBe('light');
  stage.configure('appearance = = \n');
  await textOf(page.getByRole('alert')).toContain('config.toml');
});

test('all that the first screen loads is within 50 kB gzipped', async () => {
  let size: () => number;
  stage.session().ask('make');
  await stage.open(undefined, (page) => (size = gzippedSizeOfLoad(page, 'dist/web')));
  expect(size()).toSatisfy((bytes) => bytes > 20_000 && bytes <= 50_000);
});
