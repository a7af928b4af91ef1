import { expect, test } from 'vitest';
import { NoEvidence } from '../../src/core/agent.ts';
import { countOf, textOf } from '../support/assertions.ts';
import { button, cards, press } from '../support/browser.ts';
import { edit, longDiff, question, stage, TIER_C, useStage } from './stage.ts';

useStage();

test('requests show oldest first with where they come from, and each answer reaches its own', async () => {
  const page = await stage.open();
  const session = stage.session();
  session.ask('make two', { can: { allowForSession: 'make:*' } });
  session.ask('make one', { raisedAt: Date.now() - 150_000, subagent: 'Explore', notes: ['To build it'] });
  session.ask('make three');
  session.ask('make four');
  await textOf(cards(page).first()).toMatch(/\dm.*project.*main.*Claude Code.*Explore.*Tidy.*make one.*To build it/s);
  await expect.poll(() => page.title()).toBe('(4) Flybridge');
  expect(await button(page, 'Allow for session').count()).toBe(1);
  await textOf(cards(page, 'make two')).toContain('Covers make:*');

  await press(cards(page, 'make one'), 'Allow');
  await press(page, 'Allow for session');
  await press(cards(page, 'make three'), 'Deny');
  await press(cards(page, 'make four'), 'Deny with a note');
  await page.getByLabel('Note for the agent').fill('Use ninja');
  expect(await button(cards(page, 'make four'), 'Allow').count()).toBe(0);
  await press(cards(page, 'make four'), 'Deny');
  await countOf(page.getByText('Nothing needs you')).toBe(1);
  expect(await page.title()).toBe('Flybridge');
  expect(stage.heard).toEqual([
    { to: 'make one', decision: 'allow' },
    { to: 'make two', decision: 'allow_session' },
    { to: 'make three', decision: 'deny' },
    { to: 'make four', decision: 'deny', note: 'Use ninja' },
  ]);
});

test('an answer shows as pending, failed or unknown, and never as done before it is', async () => {
  let reject: ((error: Error) => void) | undefined;
  stage.session().ask('make', { respond: () => new Promise((_, fail) => (reject = fail)) });
  const page = await stage.open();
  const allowAndMeet = async (error) => {
    reject = undefined;
    await press(page, 'Allow');
    await textOf(cards(page)).toContain('Waiting for the agent to take it');
    expect(await button(page, 'Deny').isDisabled()).toBe(true);
    await expect.poll(() => reject).toBeDefined();
    reject(error);
  };
  await allowAndMeet(new Error('The pipe broke.'));
  await textOf(page.getByRole('alert')).toBe('Failed. The pipe broke.');
  await allowAndMeet(new NoEvidence('It did not confirm.'));
  await textOf(page.getByRole('alert')).toBe('Outcome unknown. It did not confirm.');
  await textOf(cards(page)).toContain('Check the agent itself');
  expect(await cards(page).getByRole('button').count()).toBe(0);
});

test('a failure is still told when its card has gone', async () => {
  const respond = async () => {
    withdraw();
    throw new Error('The terminal was first.');
  };
  const withdraw = stage.session().ask('make', { respond });
  const page = await stage.open();
  await press(page, 'Deny');
  await countOf(page.getByText('Nothing needs you')).toBe(1);
  await textOf(page.getByRole('alert')).toBe('Failed. The terminal was first.');
});

test('only the answers that the agent takes are offered, and Tier C says why', async () => {
  stage.session().ask(TIER_C, { can: { allow: false, note: false, allowForSession: 'all' } });
  const page = await stage.open();
  await textOf(cards(page).getByRole('button')).toBe('Deny');
  await textOf(cards(page)).toMatch(/Tier C.*High risk\. \w/s);
});

test('a diff has line numbers and signs, and its content cannot pose as a header', async () => {
  stage.session().ask(edit('real.ts', '@@ -7,2 +7,2 @@\n keep\n--- fake.ts\n+++ fake.ts\n'));
  const page = await stage.open();
  await textOf(page.locator('.diff-file')).toMatch(/^real\.ts\s+\+1 −1$/);
  await textOf(page.locator('.diff-line.removed')).toMatch(/^8\s+−\s+-- fake\.ts$/);
  await textOf(page.locator('.diff-line.added')).toMatch(/^8\s+\+\s+\+\+ fake\.ts$/);
});

test.each([
  ['many lines', `echo hello${'\n'.repeat(200)}make surprise`],
  ['more than was sent', `echo ${'x'.repeat(120_000)}; make surprise`],
])('a command of %s cannot be allowed until all of it shows', async (_, command) => {
  stage.session().ask(command, { can: { allowForSession: 'echo:*' } });
  const page = await stage.open();
  await button(page, 'Deny').click({ trial: true });
  expect(await button(page, 'Allow').isDisabled()).toBe(true);
  expect(await button(page, 'Allow for session').isDisabled()).toBe(true);
  await button(page, 'Allow').dispatchEvent('click');
  await press(page, 'Show all');
  await expect.poll(() => cards(page).locator('pre').textContent()).toBe(command);
  expect(stage.heard).toEqual([]);
  await press(page, 'Allow');
  await expect.poll(() => stage.heard).toHaveLength(1);
});

test('a 10,000-line diff draws only what is near, and scrolls to its end', async () => {
  stage.session().ask(longDiff(10_000));
  const page = await stage.open();
  await press(page, 'Show all');
  await textOf(cards(page)).toContain('Scroll the diff');
  expect(await page.locator('.diff-line').count()).toBeLessThan(300);
  await page.getByLabel('The whole diff').press('End');
  await countOf(page.getByText('value10000 =')).toBe(1);
});

test('questions take one choice, several, or the person’s own words', async () => {
  const questions = [
    question('Which?', ['Red', 'Blue']),
    question('Which ones?', ['Tea', 'Milk', 'Jam'], { multiple: true }),
    question('Strictly?', ['Yes', 'No'], { freeText: false }),
  ];
  stage.session().ask({ kind: 'question', questions });
  const page = await stage.open();
  const ownWords = page.getByLabel('Your own answer');
  await page.getByLabel('Red').check();
  await ownWords.first().fill('Green');
  for (const label of ['Jam', 'Tea']) await page.getByLabel(label).check();
  await ownWords.last().fill('Toast');
  await button(page, 'Deny').click({ trial: true });
  expect(await button(page, 'Answer').isDisabled()).toBe(true);
  expect([await ownWords.count(), await button(page, 'Allow').count()]).toEqual([2, 0]);
  await page.getByLabel('About Yes').check();
  await press(page, 'Answer');
  await expect.poll(() => stage.heard[0]?.choices).toEqual([['Green'], ['Tea', 'Jam', 'Toast'], ['Yes']]);
});

test('finished turns follow the requests, until dismissed, viewed or followed up', async () => {
  const [, , resumed] = ['Dismissed', 'Viewed', 'Resumed'].map((title) =>
    stage.session({ title, status: title === 'Viewed' ? 'error' : 'done', lastMessage: `**${title}** words` }),
  );
  stage.session().ask('make');
  const page = await stage.open();
  await textOf(page.getByRole('main')).toMatch(/make.*Done.*Dismissed words.*Failed.*Viewed words.*Resumed words/s);
  await press(page.getByRole('group', { name: 'Dismissed' }), 'Dismiss');
  await press(page.getByRole('group', { name: 'Viewed' }), 'View');
  resumed.become('working');
  await expect.poll(() => page.title()).toBe('(1) Flybridge');
});
