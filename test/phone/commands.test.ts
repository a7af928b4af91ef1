import { expect } from 'vitest';
import { newId } from '../../src/system/ed25519.ts';
import { countOf, textOf } from '../support/assertions.ts';
import { button, cards, press } from '../support/browser.ts';
import { go, phoneTest, photo } from './handset.ts';

const test = phoneTest();

const sent = (page) => page.getByRole('region', { name: 'Recently sent' });

/** A read waits for every write before it. */
function storedImagesAreWritten() {
  return new Promise((done) => {
    indexedDB.open('flybridge').onsuccess = ({ target: { result } }) => {
      result.transaction('draft images').objectStore('draft images').count().onsuccess = () => done();
    };
  });
}

test('an answer is sent, then taken or failed by the machine’s word, across reloads', async ({ page, bridge }) => {
  await bridge.ask();
  await press(page, 'Allow');
  const first = await bridge.command();
  await page.reload();
  await textOf(cards(page)).toContain('Sent. Waiting');
  await textOf(sent(page)).toMatch(/Allow \$ npm test\s+Sent/);
  expect(await button(page, 'Allow').isDisabled()).toBe(true);
  await bridge.ack(first, { status: 'failed', message: 'The agent is not listening.' });
  await page.reload();
  await textOf(cards(page).getByRole('alert')).toBe('Failed. The agent is not listening.');

  await press(page, 'Allow');
  await bridge.ack(await bridge.command());
  await countOf(cards(page)).toBe(0);
  await page.reload();
  await textOf(sent(page)).toMatch(/Taken.*not listening.*Failed/s);
});

test('with no acknowledgement the outcome is unknown, until a late one comes', async ({ site, page, bridge }) => {
  await bridge.ask();
  await press(page, 'Deny');
  const command = await bridge.command();
  await site.pass(31_000, bridge);
  await textOf(cards(page).getByRole('alert')).toContain('Outcome unknown');
  await bridge.ack(command);
  await textOf(sent(page)).toContain('Taken');
});

test('a start keeps its choices and photos over a reload, and sends four of them, shrunk', async ({ phone, page }) => {
  const server = await phone.pair({ deviceName: 'server' });
  const docs = { projectId: newId('proj'), displayName: 'docs' };
  await server.handshake();
  await server.hello({ projects: [server.project, docs] });
  await go(page, 'Start');
  await page.getByLabel('Task').fill('What is in these?');
  for (const choice of ['server', 'docs', 'Read-only']) await page.getByLabel(choice).check();
  await countOf(page.getByLabel(/Plan|worktree|Folder/)).toBe(0);
  const picture = await photo(page);
  const notes = { name: 'notes.png', mimeType: 'image/png', buffer: Buffer.from('words') };
  await page.locator('[type=file]').setInputFiles([notes, ...Array(5).fill(picture)]);
  await textOf(page.getByRole('alert')).toMatch(/notes\.png is not a picture.*4 images at most/);
  await page.evaluate(storedImagesAreWritten);
  await page.reload();
  await countOf(page.getByRole('img', { name: 'photo.png' })).toBe(4);
  await press(page, 'Start');

  const command = await server.command();
  const { attachments, ...payload } = command.payload;
  expect(payload).toMatchObject({ projectId: docs.projectId, readOnly: true, instruction: 'What is in these?' });
  expect(attachments).toHaveLength(4);
  const bytes = [...(await (await fetch(attachments[0].downloadUrl)).bytes())];
  const shape = await page.evaluate(async (bytes) => {
    const { width, height } = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    return [width, height];
  }, bytes);
  expect([attachments[0].mimeType, shape]).toEqual(['image/jpeg', [1600, 1200]]);
  await server.ack(command);
  await textOf(page.getByLabel('Activity')).toContain('What is in these?');
});

test('many projects become a menu', async ({ page, bridge }) => {
  const projects = Array.from({ length: 30 }, (_, index) => ({ projectId: newId('proj'), displayName: `p${index}` }));
  await bridge.hello({ projects });
  await go(page, 'Start');
  await page.getByRole('combobox', { name: 'Project' }).selectOption('p17');
  await page.getByLabel('Task').fill('Look around');
  await press(page, 'Start');
  expect((await bridge.command()).payload.projectId).toBe(projects[17].projectId);
});

test('a message stays until the machine has it, and is never offered for sending twice', async ({ page, bridge }) => {
  await page.locator('.session-row').click();
  const field = page.getByLabel('Message', { exact: true });
  await field.fill('Use the other parser');
  await press(page, 'Steer');
  const first = await bridge.command();
  await page.reload();
  expect(await button(page, 'Sending…').isDisabled()).toBe(true);
  await bridge.ack(first, { status: 'failed', message: 'It is busy.' });
  await textOf(page.getByRole('alert')).toContain('It is busy.');
  expect(await field.inputValue()).toBe('Use the other parser');

  await press(page, 'Steer');
  const second = await bridge.command();
  await page.goto('about:blank');
  await bridge.ack(second, { result: { delivered: 'steered' } });
  await page.goBack();
  await textOf(page.getByLabel('Activity')).toContain('Use the other parser');
  await expect.poll(() => field.inputValue()).toBe('');
});

test('a turn is queued behind, stopped and followed up, with only the controls that work', async ({ page, bridge }) => {
  bridge.onCommand = (body) =>
    bridge.ack(body, { result: { delivered: body.payload.mode === 'queue' ? 'queued' : 'new_turn' } });
  await page.locator('.session-row').click();
  const field = page.getByLabel('Message', { exact: true });
  await field.fill('Then the changelog');
  await press(page, 'Queue');
  await textOf(page.getByLabel('Queued messages')).toContain('Then the changelog');
  await bridge.ask();
  await textOf(page.getByRole('main').getByRole('button')).toBe('Stop\nAllow\nDeny\n\nQueue\nSteer');
  await press(page, 'Stop');
  await countOf(page.getByLabel('Queued messages')).toBe(0);
  await bridge.update('stopped');
  await field.fill('Start over');
  await press(page, 'Send');
  await textOf(page.getByLabel('Activity')).toContain('Start over');
  expect(bridge.envelopes.map(({ body }) => body.payload.mode ?? body.type)).toEqual([
    'queue',
    'agent.stop_session',
    'auto',
  ]);
});

test('a refused allow is brought into view on the session screen, however tall its card', async ({ page, bridge }) => {
  await bridge.ask(`$ ${'git push --force origin main\n'.repeat(12)}`, { hints: { destructive: true, gitPush: true } });
  await cards(page).getByRole('link').click();
  await page.getByRole('textbox').waitFor();
  await press(page, 'Allow');
  await bridge.ack(await bridge.command(), { status: 'failed', message: 'Answer it on the machine.' });
  const isOnTop = (note) => {
    const { x, width, bottom } = note.getBoundingClientRect();
    return note.contains(document.elementFromPoint(x + width / 2, bottom - 4));
  };
  await expect.poll(() => cards(page).getByRole('alert').evaluate(isOnTop)).toBe(true);
});
