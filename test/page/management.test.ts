import { expect, test } from 'vitest';
import { button } from '../support/browser.ts';
import { BusClient } from '../support/bus-client.ts';
import { countOf, stage, textOf, useStage } from './stage.ts';

useStage();

async function openByKeys(...keys) {
  const page = await stage.open();
  for (const key of keys) await page.keyboard.press(key);
  return page;
}

test('connecting and disconnecting show what will change, and ask first', async () => {
  const page = await openByKeys('g', 'a');
  const [card, dialog] = [page.getByRole('region', { name: 'Claude Code' }), page.getByRole('dialog')];
  await button(card, 'Disconnect').click();
  await button(dialog, 'Cancel').click();
  for (const [verb, step] of [
    ['Disconnect', 'Remove the plugin'],
    ['Connect', 'Install the plugin'],
  ]) {
    await button(card, verb).click();
    await textOf(dialog).toContain(step);
    await button(dialog, verb).click();
    await countOf(dialog).toBe(0);
  }
  expect(stage.heard).toEqual(['remove', 'install']);
});

test('a missing agent shows its fix, and can be looked for again', async () => {
  stage.configure('');
  stage.plan = { installed: false, problem: 'Install it with npm.', connect: [], disconnect: [] };
  const page = await openByKeys('g', 'a');
  await textOf(page.getByRole('alert')).toBe('Install it with npm.');
  expect(await button(page, 'Connect').count()).toBe(0);
  stage.plan = { installed: true, connect: [], disconnect: [] };
  await button(page, 'Check again').click();
  await countOf(button(page, 'Connect')).toBe(1);
});

test('a bus adapter is turned off and on', async () => {
  await BusClient.adapter(stage.home.socket, 'editor');
  const card = (await openByKeys('g', 'a')).getByRole('region', { name: 'editor' });
  await button(card, 'Turn off').click();
  await button(card, 'Turn on').click();
  await textOf(card).toContain('Connected');
});

test('the log is paged, newest first', async () => {
  const session = stage.session();
  for (let index = 1; index <= 60; index++) {
    session.ask(`make ${index}`, { key: 'each' });
    session.report({ type: 'settled', key: 'each', inTerminal: 'deny' });
  }
  const page = await openByKeys('g', 'l');
  const rows = page.getByRole('listitem');
  await textOf(rows.first()).toMatch(/deny.*Claude Code, terminal.*make 60/is);
  await button(page, 'Older').click();
  await textOf(rows.first()).toContain('make 10');
  expect([await rows.count(), await button(page, 'Older').count()]).toEqual([10, 0]);
  await button(page, 'Newer').click();
  await countOf(rows).toBe(50);
});
