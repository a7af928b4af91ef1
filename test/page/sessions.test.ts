import { expect, test } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { button, press } from '../support/browser.ts';
import { BusClient } from '../support/bus-client.ts';
import { stage, useStage } from './stage.ts';

useStage();

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const image = (name, buffer = Buffer.from(PNG, 'base64')) => ({ name, mimeType: 'image/png', buffer });
const hear = (what) => async (value) => void stage.heard.push([what, value?.text ?? value]);
const list = (page) => page.getByRole('region', { name: 'Sessions' });
const field = (page) => page.getByLabel('Message', { exact: true });

async function openSession() {
  const page = await stage.open();
  await list(page).getByRole('link').first().click();
  await page.getByLabel('Activity').waitFor();
  return page;
}

test('sessions are listed by project, and keep their order as they change', async () => {
  stage.sandbox.write('../api/.git/HEAD', 'ref: refs/heads/limits\n');
  const first = stage.session({ title: 'First', effort: 'high', mode: { label: 'Auto', asks: false } });
  const second = stage.session({ title: 'Second', status: 'idle' });
  stage.session({ title: 'Third', cwd: `${stage.sandbox.home}/api` });
  const page = await stage.open();
  await textOf(list(page)).toMatch(
    /api.*Third.*limits.*project.*First.*Working.*main.*Auto.*may not ask.*high.*Second/s,
  );
  second.ask('make');
  first.become('stopped');
  await textOf(list(page)).toMatch(/Third.*First.*Stopped.*Second.*Waiting/s);
});

test('of 1,000 sessions only those near are drawn, and all can be reached', async () => {
  const adapter = await BusClient.adapter(stage.home.socket, 'many');
  for (let index = 0; index < 1000; index++) adapter.status(`many:${index}`, 'idle', { title: `Task ${index}` });
  const page = await stage.open();
  await textOf(list(page).getByRole('heading', { level: 3 })).toContain('1000');
  expect(await list(page).getByRole('link').count()).toBeLessThan(100);
  await list(page).evaluate(({ parentElement }) => parentElement.scrollTo(0, 1e6));
  adapter.status('many:999', 'thinking', { title: 'Task 999' });
  await textOf(list(page).getByRole('link').last()).toMatch(/Task 999.*Thinking/s);
});

test('activity follows the session, and starts over with it', async () => {
  const session = stage.session({ limitation: 'It takes no messages.' });
  session.say('old one');
  const page = await openSession();
  const activity = page.getByLabel('Activity');
  session.say('old two', 'tool');
  await textOf(activity).toMatch(/old one.*old two/s);
  await textOf(page.getByRole('main')).toContain('It takes no messages.');
  expect(await page.getByRole('main').locator('button, textarea').count()).toBe(0);

  const again = stage.session({ id: session.id });
  for (const text of ['new one', 'new two', 'new three']) again.say(text, 'tool');
  await textOf(activity).toMatch(/^new one\s+new two\s+new three$/);
  again.report({ type: 'ended' });
  await countOf(page.getByText('This session has ended')).toBe(1);
});

test('a message is steered, queued or sent as the session allows', async () => {
  const session = stage.session({ controls: { send: hear('send'), steer: hear('steer') } });
  const page = await openSession();
  const submit = async (text, send) => {
    await field(page).fill(text);
    await send();
    await expect.poll(() => field(page).inputValue()).toBe('');
  };
  await submit('now', () => field(page).press('Enter'));
  await submit('later', () => press(page, 'Queue'));
  await textOf(page.getByLabel('Queued messages')).toContain('later');
  await press(page, 'Remove from the queue');
  await countOf(page.getByLabel('Queued messages')).toBe(0);
  session.become('idle');
  await submit('next', () => press(page, 'Send'));
  expect(stage.heard).toEqual([
    ['steer', 'now'],
    ['send', 'next'],
  ]);
});

test('a draft and its images survive a failed send and a reload', async () => {
  const send = async (message) => {
    if (stage.heard.push(message) === 1) throw new Error('It is signed out.');
  };
  stage.session({ status: 'idle', controls: { send, takesImages: true } });
  const page = await openSession();
  await field(page).fill('Look at this');
  await page.locator('[type=file]').setInputFiles(image('shot.png'));
  await press(page, 'Send');
  await textOf(page.getByRole('alert')).toBe('Failed. It is signed out.');
  await page.reload();
  await page.getByAltText('shot.png').waitFor();
  await press(page, 'Send');
  await countOf(page.getByAltText('shot.png')).toBe(0);
  expect(stage.heard[1]).toEqual({ text: 'Look at this', images: [{ mediaType: 'image/png', base64: PNG }] });
});

test('images come by picker, paste and drop, and those past the limits are named', async () => {
  stage.session({ controls: { send: hear('send'), takesImages: true } });
  const page = await openSession();
  await field(page).evaluate((element, png) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))], 'a.png', { type: 'image/png' }));
    element.dispatchEvent(new ClipboardEvent('paste', { clipboardData: transfer, bubbles: true }));
    element.dispatchEvent(new DragEvent('drop', { dataTransfer: transfer, bubbles: true }));
  }, PNG);
  const pdf = { ...image('paper.pdf'), mimeType: 'application/pdf' };
  const files = [image('huge.png', Buffer.alloc(5 * 2 ** 20 + 1)), pdf, ...['c', 'd', 'e'].map((name) => image(name))];
  await page.locator('[type=file]').setInputFiles(files);
  await textOf(page.getByRole('alert')).toMatch(/huge.png is larger than 5 MiB.*paper.pdf is not.* e was left out/);
  expect(await page.locator('.thumbnail').count()).toBe(4);
});

test('stop, effort, open, new session and forget', async () => {
  const controls = { stop: hear('stop'), setEffort: hear('effort'), open: hear('open'), newSession: hear('new') };
  const session = stage.session({ origin: 'started', controls, effort: 'low', efforts: ['low', 'high'] });
  const page = await openSession();
  expect([await button(page, 'Less effort').isDisabled(), await button(page, 'Forget').count()]).toEqual([true, 0]);
  for (const name of ['More effort', 'Open in its app', 'New session', 'Stop']) await press(page, name);
  await expect.poll(() => stage.heard.flat().filter(Boolean)).toEqual(['effort', 'high', 'open', 'new', 'stop']);
  session.become('stopped');
  await press(page, 'Forget');
  await countOf(page.getByText('No sessions yet')).toBe(1);
});

test('a session is started from the keyboard, and a wrong folder loses nothing', async () => {
  stage.session();
  const page = await stage.open();
  await page.keyboard.press('c');
  await page.getByLabel('Task').fill('Explain the build');
  await page.getByLabel('Read-only').check();
  await page.getByLabel('Folder').fill('~/missing');
  await page.keyboard.press('Enter');
  await textOf(page.getByRole('alert')).toContain('missing');
  await page.reload();
  await press(page, 'project');
  await page.getByLabel('Task').press('Enter');
  await textOf(page.locator('h1')).toBe('Explain the build');
  expect(stage.heard).toMatchObject([
    { cwd: stage.sandbox.project, mode: 'read_only', message: { text: 'Explain the build', images: [] } },
  ]);
});
