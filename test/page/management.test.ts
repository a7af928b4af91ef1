import { expect, test } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { button, press } from '../support/browser.ts';
import { BusClient } from '../support/bus-client.ts';
import { stage, useStage } from './stage.ts';

useStage();

async function openByKeys(...keys) {
  const page = await stage.open();
  for (const key of keys) await page.keyboard.press(key);
  return page;
}

test('connecting and disconnecting show what will change, and ask first', async () => {
  const page = await openByKeys('g', 'a');
  const [card, dialog] = [page.getByRole('region', { name: 'Claude Code' }), page.getByRole('dialog')];
  await press(card, 'Disconnect');
  await press(dialog, 'Cancel');
  for (const [verb, step] of [
    ['Disconnect', 'Remove the plugin'],
    ['Connect', 'Install the plugin'],
  ]) {
    await press(card, verb);
    await textOf(dialog).toContain(step);
    await press(dialog, verb);
    await countOf(dialog).toBe(0);
  }
  expect(stage.heard).toEqual(['remove', 'install']);
});

test('a missing agent shows its fix, and can be looked for again', async () => {
  stage.configure('');
  stage.plan = { installed: false, problem: 'Install it with npm.', connect: [], disconnect: [] };
  const page = await openByKeys('g', 'a');
  await textOf(page.getByRole('alert')).toBe('Install it with npm.');
  await countOf(page.getByText('Not installed')).toBe(1);
  expect(await button(page, 'Connect').count()).toBe(0);
  stage.plan = { installed: true, connect: [], disconnect: [] };
  await press(page, 'Check again');
  await countOf(button(page, 'Connect')).toBe(1);
});

test('a bus adapter is turned off and on', async () => {
  await BusClient.adapter(stage.home.socket, 'editor');
  const card = (await openByKeys('g', 'a')).getByRole('region', { name: 'editor' });
  await press(card, 'Turn off');
  await press(card, 'Turn on');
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
  await press(page, 'Older');
  await textOf(rows.first()).toContain('make 10');
  expect([await rows.count(), await button(page, 'Older').count()]).toEqual([10, 0]);
  await press(page, 'Newer');
  await countOf(rows).toBe(50);
});
