import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Receiver } from '../gateway/support/receiver.ts';
import { withPostgres } from '../gateway/support/site.ts';
import { begin, codex } from '../hosts/hosts.ts';
import { textOf } from '../support/assertions.ts';
import { cards, launchBrowser, NARROW, newPage, press, signIn } from '../support/browser.ts';
import { cli } from '../support/sandbox.ts';
import { until } from '../support/until.ts';
import { World } from '../support/world.ts';
import { deliver, go, photo, standInForPushService, tap, turnOnPush } from './handset.ts';

async function pair(world, url, page) {
  const child = spawn(process.execPath, [cli, 'pair', url, '--key-file'], { env: world.env });
  const exit = once(child, 'exit');
  let said = '';
  child.stdout.on('data', (text) => (said += text));
  const [, code] = await until(() => /#pair=([\w-]+)\s/.exec(said));
  await go(page, 'Machines');
  await page.getByLabel('Pairing code').fill(code);
  await press(page, 'Look up');
  await textOf(page.getByRole('dialog')).toContain(world.mirror.machine.name);
  await press(page, 'Pair');
  expect(await exit).toEqual([0, null]);
}

/** With a database, the machine gets a gateway process of its own. */
async function fromPairingToFiles(databaseUrl?) {
  const [world, receiver] = await Promise.all([World.create(), Receiver.start()]);
  onTestFinished(() => Promise.all([world.close(), receiver.close()]));
  const serve = () =>
    world.serve(['gateway', '--port', '0', '--allow-target', receiver.origin], { FLYBRIDGE_DATABASE_URL: databaseUrl });
  const forPhone = await serve();
  const forMachine = databaseUrl ? await serve() : forPhone;
  const browser = await launchBrowser(world);
  onTestFinished(() => browser.close());
  const page = await newPage(browser, { ...NARROW, permissions: ['notifications'] });
  await standInForPushService(page, receiver);
  await signIn(page, forPhone.ownerLink.replace(/^[^#]*/, `${forPhone.url}/`));
  await turnOnPush(page);
  await page.getByRole('switch', { name: 'Finished turns' }).click();
  await page.getByRole('switch', { name: 'Finished turns', checked: false }).waitFor();
  await world.startDaemon();
  await pair(world, forMachine.url, page);
  await world.json('project', 'add');

  const approveFromPush = async (file) => {
    await go(page, 'Machines');
    const notice = await until(() => receiver.pushes.find(({ body }) => body.includes(file)));
    expect(await deliver(page, notice)).toEqual({
      title: 'project: Run a command',
      body: expect.stringContaining(`touch ${file}`),
    });
    await tap(page, notice);
    await textOf(page.locator('article:focus')).toContain(`touch ${file}`);
    expect(world.has(file)).toBe(false);
    await press(cards(page, file), 'Allow');
    await until(() => world.has(file));
    await textOf(page.getByLabel('Activity')).toContain(`Made ${file}`);
  };
  const making = (file) => world.model.script({ run: `touch ${file}` }, { say: `Made ${file}` });

  const started = making('by-claude.txt');
  await go(page, 'Start');
  await page.getByLabel('Claude Code').check();
  await page.getByLabel('Task').fill(started.prompt);
  await page.locator('[type=file]').setInputFiles(await photo(page));
  await press(page, 'Start');
  await textOf(page.locator('h1')).toBe(started.prompt);
  await approveFromPush('by-claude.txt');
  expect(started.heard()).toContain('"media_type":"image/jpeg"');

  await begin(world, codex, 'terminal', making('by-codex.txt'));
  await approveFromPush('by-codex.txt');
  await go(page, 'Inbox');
  await textOf(page.getByRole('region', { name: 'Recently sent' })).toMatch(
    /by-codex\.txt.*Taken.*by-claude\.txt\s+Taken/s,
  );
  expect(page.faults).toEqual([]);
}

const NAME = 'a phone pairs, starts Claude Code with a photo, and approves it and a Codex terminal from their pushes';

test(NAME, () => fromPairingToFiles());

describe('with the phone on one gateway process and the machine on another, over PostgreSQL', () => {
  const postgres = withPostgres();
  test(NAME, async () => fromPairingToFiles(await postgres.server.newDatabase()));
});
