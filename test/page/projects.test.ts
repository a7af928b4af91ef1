import { expect, onTestFinished, test, vi } from 'vitest';
import { AppServer } from '../../src/core/app-server.ts';
import { countOf, textOf } from '../support/assertions.ts';
import { button, press } from '../support/browser.ts';
import { stage, useStage } from './stage.ts';

useStage();

async function openProjects() {
  const connect = vi.spyOn(AppServer.prototype, 'connect');
  onTestFinished(() => connect.mockRestore());
  const page = await stage.open();
  await page.getByRole('link', { name: 'Projects' }).click();
  const showLink = (link) => connect.mock.contexts[0].showLink({ gateway: 'https://gateway.example', ...link });
  return { page, showLink, group: (name) => page.getByRole('region', { name, exact: true }) };
}

test('a folder is registered by one click or by its name, and removed', async () => {
  stage.session();
  const { page, group } = await openProjects();
  await press(page, 'Register');
  await textOf(group('Registered')).toContain(stage.sandbox.project);
  await countOf(button(page, 'Register')).toBe(0);
  await press(page, 'Remove');
  await countOf(button(page, 'Register')).toBe(1);

  await page.getByLabel('Folder').fill('~/');
  await press(page, 'Add');
  await textOf(page.getByRole('alert')).toContain('holds all of your files');
  await page.getByLabel('Folder').fill(stage.sandbox.project);
  await page.keyboard.press('Enter');
  await textOf(group('Registered')).toContain(stage.sandbox.project);
});

test('the link shows how to pair, then its state and why it is down', async () => {
  const { page, group, showLink } = await openProjects();
  await textOf(group('Gateway')).toMatch(/flybridge pair URL.*Not paired/s);
  showLink({ state: 'down', detail: 'The gateway went silent.' });
  await textOf(group('Gateway')).toMatch(/gateway\.example.*went silent.*Down/s);
  showLink({ state: 'stopped', detail: 'Pair it again.' });
  await page.getByRole('link', { name: 'Inbox' }).click();
  await textOf(page.getByRole('alert')).toBe('Pair it again.');
});

test('once paired, a session that no gateway can reach says so until its folder is registered', async () => {
  stage.session();
  const { page, group, showLink } = await openProjects();
  expect(await group('Sessions').innerText()).not.toContain('Desk only');
  showLink({ state: 'connected' });
  await page.getByRole('link', { name: 'Desk only' }).click();
  await press(page, 'Register project');
  await countOf(page.getByText('Desk only')).toBe(0);
});

test('a session starts in a new git worktree, and shows where its work is', async () => {
  stage.sandbox.exec('git', ['-c', 'user.name=t', '-c', 'user.email=t@t', 'commit', '--allow-empty', '-m', 'Begin']);
  const page = await stage.open();
  await page.keyboard.press('c');
  await page.getByLabel('Folder').fill(stage.sandbox.project);
  await page.getByLabel('In a new git worktree').check();
  await page.getByLabel('Task').fill('Try another parser');
  await page.reload();
  await press(page, 'Start');
  await textOf(page.locator('.session-header')).toMatch(/flybridge\/.*Worktree .*\/worktrees\//s);
  await textOf(page.getByLabel('Activity')).toContain(stage.heard[0].cwd);
  expect(stage.heard[0].cwd).not.toBe(stage.sandbox.project);
});
