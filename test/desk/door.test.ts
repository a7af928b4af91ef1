import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { limits } from '../../src/protocol/limits.ts';
import { ANSWERS, publisher, startOnOwnPort, test } from '../support/daemon-test.ts';

const address = (box) => new URL(box.daemon.deskUrl);

async function get(box, path, headers = {}, method = 'GET') {
  const sent = request({ host: '127.0.0.1', port: address(box).port, path, headers, method, agent: false });
  const [response] = await once(sent.end(), 'response');
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

async function page(box, options = {}, path = '/app') {
  const { host, origin } = address(box);
  const socket = new WebSocket(`ws://${host}${path}`, { origin, ...options });
  const received = [];
  socket.on('message', (data) => received.push(JSON.parse(data)));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  const ask = (message) => {
    socket.send(JSON.stringify(message));
    return Promise.race([once(socket, 'message').then(([data]) => JSON.parse(data)), closed]);
  };
  return { socket, received, closed, ask };
}

const newCode = async (box) => (await box.json('--no-open')).link.split('#sign-in=')[1];
const signIn = async (box, secrets) => (await page(box)).ask({ type: 'sign_in', ...secrets });

test('it listens on 127.0.0.1 alone', async ({ box, ui: _ }) => {
  // A wildcard listener would take this connection too.
  await expect(once(connect(address(box).port, '::1'), 'connect')).rejects.toThrow();
  if (process.platform === 'linux') {
    await expect(once(connect(address(box).port, '127.0.0.2'), 'connect')).rejects.toThrow('ECONNREFUSED');
  }
});

test('another Host or Origin is refused, for files and for sockets', async ({ box, ui: _ }) => {
  const { port } = address(box);
  const hosts = [`evil.example:${port}`, `localhost.evil.example:${port}`, `127.0.0.1:${port}@evil.example`];
  const origins = ['http://evil.example', 'null', 'http://127.0.0.1:1', `https://127.0.0.1:${port}`];
  const foreign = [
    ...hosts.map((host) => ({ host, origin: `http://${host}` })),
    ...origins.map((origin) => ({ origin })),
  ];
  for (const headers of foreign) {
    expect((await get(box, '/', headers)).status).toBe(403);
    await expect(page(box, { origin: undefined, headers })).rejects.toThrow('403');
  }
  await expect(page(box, { origin: undefined })).rejects.toThrow('403');
  await expect(page(box, {}, '/other')).rejects.toThrow('403');
  expect((await get(box, '/', { host: `localhost:${port}` })).status).toBe(200);
});

test('the page comes with a strict policy, compressed as asked', async ({ box, ui: _ }) => {
  const { headers, body } = await get(box, '/');
  expect(headers).toMatchObject({ 'x-content-type-options': 'nosniff', 'referrer-policy': 'no-referrer' });
  expect(headers['content-security-policy']).toMatch(/default-src 'none'.*script-src 'self';.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|https?:/);
  for (const [encoding, inflate] of Object.entries({ gzip: gunzipSync, br: brotliDecompressSync })) {
    const packed = await get(box, '/', { 'accept-encoding': encoding });
    expect([packed.headers['content-encoding'], inflate(packed.body)]).toEqual([encoding, body]);
  }
  const script = await get(box, /src="(.+?\.js)"/.exec(body)[1]);
  expect([headers['cache-control'], script.headers['cache-control']]).toEqual([
    'no-cache',
    expect.stringContaining('immutable'),
  ]);
});

test('nothing but the page is served', async ({ box, ui: _ }) => {
  for (const path of [
    '/../flybridge.js',
    '/%2e%2e/flybridge.js',
    '/..%2fflybridge.js',
    '//flybridge.js',
    '/flybridge.js',
    '/%00.js',
  ]) {
    expect([path, (await get(box, path)).status]).toEqual([path, 404]);
  }
  expect((await get(box, '/', {}, 'POST')).status).toBe(405);
});

test('a link works once, and its token outlasts a restart and is written nowhere', async ({ box }) => {
  await startOnOwnPort(box);
  const code = await newCode(box);
  const { token } = await signIn(box, { code });
  expect([await signIn(box, { code }), await signIn(box, { token: code })]).toEqual([4001, 4001]);
  const { deskUrl, stderr } = box.daemon;
  await box.stopDaemon('SIGKILL');
  expect((await box.startDaemon()).deskUrl).toBe(deskUrl);
  expect(await signIn(box, { code, token })).toEqual({ type: 'signed_in', token });

  const folder = dirname(box.socket);
  const files = readdirSync(folder).map((name) => join(folder, name));
  const written = [
    ...files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1')),
    JSON.stringify([await box.json('status'), await box.json('log'), box.processes(), stderr, box.daemon.stderr]),
  ];
  expect(written.filter((text) => text.includes(token) || text.includes(code))).toEqual([]);
});

test('a socket can see and do nothing until it has signed in', async ({ box, ui: _ }) => {
  const adapter = await publisher(box, 'x', ANSWERS, ['x:1', 'awaiting_approval']);
  const [{ id }] = (await box.json('status')).requests;
  const approve = { type: 'command', id: 1, command: { type: 'answer', requestId: id, answer: { decision: 'allow' } } };
  const code = await newCode(box);
  for (const first of [approve, { type: 'subscribe' }, { type: 'sign_in' }, { type: 'sign_in', token: '' }, null]) {
    const stranger = await page(box);
    for (const message of [first, { type: 'sign_in', code }, approve]) stranger.socket.send(JSON.stringify(message));
    expect([await stranger.closed, stranger.received]).toEqual([4001, []]);
  }
  expect(await adapter.news()).toEqual([]);

  const owner = await page(box);
  await owner.ask({ type: 'sign_in', code });
  const reply = owner.ask(approve);
  await adapter.next();
  adapter.status('x:1', 'working');
  expect((await reply).outcome.status).toBe('done');
  expect((await box.json('log')).entries).toMatchObject([{ action: 'allow', door: 'desk', who: 'tester' }]);
});

test('strangers are bounded in size, in number and in time', async ({ box, ui: _ }) => {
  const talker = await page(box);
  talker.socket.send('x'.repeat(1e6));
  expect(await talker.closed).toBe(1006);
  const code = await newCode(box);
  const attempts = await Promise.allSettled(Array.from({ length: limits.deskSockets + 1 }, () => page(box)));
  expect(attempts.find(({ reason }) => reason).reason.message).toContain('503');
  await Promise.all(attempts.map(({ value }) => value?.closed));
  expect((await signIn(box, { code })).type).toBe('signed_in');
});

test('a page that stops reading is dropped', async ({ box, ui: _ }) => {
  await publisher(
    box,
    'x',
    {},
    ...Array.from({ length: 100 }, (_, at) => [`x:${at}`, 'idle', { title: 'x'.repeat(4000) }]),
  );
  const { socket, ask } = await page(box);
  await ask({ type: 'sign_in', code: await newCode(box) });
  socket.pause();
  const askAgain = () => {
    for (let count = 0; count < 20; count++) socket.send('{"type":"subscribe"}', () => {});
    return socket.readyState;
  };
  await expect.poll(askAgain).not.toBe(WebSocket.OPEN);
});

test('a taken port is given up, unless the config names it', async ({ box }) => {
  await startOnOwnPort(box);
  const { port } = address(box);
  await box.stopDaemon();
  const squatter = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => squatter.close());
  await once(squatter, 'listening');
  await box.startDaemon();
  expect(address(box).port).not.toBe(port);
  await box.stopDaemon();
  box.write(box.configPath, `desk_port = ${port}\n`);
  expect(await box.flybridge(['daemon'])).toMatchObject({ code: 1, stderr: expect.stringContaining('desk_port') });
});
