import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { begin, codex } from '../hosts/hosts.ts';
import { cli } from '../support/sandbox.ts';
import { until } from '../support/until.ts';
import { World } from '../support/world.ts';
import { freePort, startCaddy } from './support/caddy.ts';
import { allow, ownerOf, Phone } from './support/phone.ts';
import { ALL_TOPICS, Receiver } from './support/receiver.ts';
import { withPostgres } from './support/site.ts';

const PHOTO = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const postgres = withPostgres();

async function pair(world, url, phone) {
  const child = spawn(process.execPath, [cli, '--json', 'pair', url, '--key-file'], { env: world.env });
  let said = '';
  child.stderr.on('data', (text) => (said += text));
  const [, code] = await until(
    () => /#pair=([\w-]+)/.exec(said),
    () => said,
  );
  const { machineId } = await phone.ask('approve_pairing', { code });
  expect(await once(child, 'exit')).toEqual([0, null]);
  return machineId;
}

test('real agents are answered from a phone on one process, through a TLS proxy and another', async ({
  onTestFinished,
}) => {
  const [world, receiver, port] = await Promise.all([World.create(), Receiver.start(), freePort()]);
  onTestFinished(() => Promise.all([world.close(), receiver.close()]));
  const url = `https://127.0.0.1:${port}`;
  const args = ['gateway', '--port', '0', '--public-url', url, '--trust-proxy', '--allow-target', receiver.origin];
  const env = { FLYBRIDGE_DATABASE_URL: await postgres.server.newDatabase() };
  const [proxied, direct] = [await world.serve(args, env), await world.serve(args, env)];
  world.env.NODE_EXTRA_CA_CERTS = await startCaddy(world, port, proxied.port);

  const phone = await ownerOf(proxied, `http://127.0.0.1:${direct.port}`);
  const overTls = await Phone.signIn(url, { token: phone.token }, { ca: world.read(world.env.NODE_EXTRA_CA_CERTS) });
  await overTls.ask('set_push', { subscription: receiver.subscription, topics: { ...ALL_TOPICS, finished: false } });
  const { projectId } = await world.json('project', 'add');
  await world.startDaemon();
  const machine = await phone.watch(await pair(world, url, phone));
  await until(() => machine.view.hosts.some(({ id, startable }) => id === 'claude' && startable));

  const started = world.model.script({ run: 'touch by-claude.txt' }, { say: 'Made it.' });
  const images = [{ mediaType: 'image/png', base64: PHOTO }];
  const outcome = await machine.command({ type: 'start', agent: 'claude', projectId, text: started.prompt, images });
  expect(outcome).toMatchObject({ status: 'done' });
  await begin(world, codex, 'terminal', world.model.script({ run: 'touch by-codex.txt' }));

  await until(() => receiver.pushes.length === 2);
  for (const file of ['by-claude.txt', 'by-codex.txt']) {
    const { title, url: opened } = receiver.pushes.find(({ body }) => body.includes(file));
    expect([title, world.has(file)]).toEqual(['project: Run a command', false]);
    expect(await machine.command(allow({ id: opened.split('/').at(-1) }))).toMatchObject({ status: 'done' });
    await until(() => world.has(file));
  }
  const session = () => machine.sessions.find(({ id }) => id === outcome.sessionId);
  await expect.poll(session).toMatchObject({ status: 'done', unseen: true, lastMessage: 'Made it.' });
  expect(started.heard()).toContain('"type":"image"');
  expect(machine.requests).toEqual([]);
});
