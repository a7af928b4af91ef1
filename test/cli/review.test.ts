import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { readLines } from '../../src/system/lines.ts';
import { Rig } from '../support/core-rig.ts';
import { test } from '../support/daemon-test.ts';
import { cli } from '../support/sandbox.ts';

const LONG_AGO = 1;
const inAMinute = () => Date.now() + 60_000;
const command = (text) => ({ kind: 'command', command: text });
// Too long to preview, which makes it Tier C.
const RISKY = command(`echo ${'x'.repeat(1600)}; the-end`);

/** Points the command line at a core whose one session waits on exactly this. */
async function waitingOn(box, action, raisedAt, fields = {}) {
  const rig = await Rig.start();
  const server = createServer((socket) => {
    const connection = rig.app.connect({ door: 'cli', who: 'tester' }, (json) => socket.write(`${json}\n`));
    readLines(socket, { limit: 1e6, onLine: (line) => connection.receive(line) });
    socket.on('error', () => {}).on('close', () => connection.close());
  });
  box.env.MICROBRIDGE_SOCKET = join(box.root, 'core.sock');
  await once(server.listen(box.env.MICROBRIDGE_SOCKET), 'listening');
  onTestFinished(() => server.close());
  const host = rig.session('s');
  return { host, ...host.ask('k', action, { raisedAt, ...fields }) };
}

/** Runs the command line on a real terminal. */
function inTerminal(box, args) {
  const tmux = (...rest) => box.exec('tmux', ['-f', '/dev/null', ...rest]);
  tmux('new', '-d', '-x', '120', '-y', '60', `node '${cli}' ${args}; echo "exit $?"; read`);
  return {
    shows: (text) => expect.poll(() => tmux('capture-pane', '-p', '-J')).toContain(text),
    type: (...keys) => tmux('send-keys', ...keys),
  };
}

test.for([
  [['approve'], { decision: 'allow' }],
  [['approve', '--session'], { decision: 'allow_session' }],
  [['deny', '--note', 'use make'], { decision: 'deny', note: 'use make' }],
])('%j answers the one request that has been waiting', async ([args, answer], { box }) => {
  const can = { allow: true, deny: true, note: true, allowForSession: 'echo' };
  const { respond } = await waitingOn(box, command('echo hi'), LONG_AGO, { can });
  expect(await box.flybridge(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('$ echo hi') });
  expect(respond.mock.calls).toEqual([[answer]]);
});

test.for([
  ['has only just arrived', command('echo the-end'), inAMinute],
  ['is Tier C', RISKY, () => LONG_AGO],
])('a request that %s is shown whole, and must then be named', async ([cause, action, raisedAt], { box }) => {
  const { respond } = await waitingOn(box, action, raisedAt());
  const { code, stdout, stderr } = await box.flybridge(['approve']);
  expect([code, stdout, stderr]).toEqual([1, expect.stringContaining(action.command), expect.stringContaining(cause)]);
  expect(JSON.parse((await box.flybridge(['deny', '--json'])).stdout).request.kind).toBe('command');
  expect(respond).not.toHaveBeenCalled();
  await box.json('approve', /apr_\w+/.exec(stderr)[0]);
  expect(respond).toHaveBeenCalledOnce();
});

test.for([
  [['y', 'Enter'], 0],
  [['Enter'], 1],
  [['C-c'], 1],
  [['C-d'], 1],
])('on a terminal, %j at the question exits with %i', async ([keys, code], { box }) => {
  const { respond } = await waitingOn(box, RISKY, LONG_AGO);
  const terminal = inTerminal(box, 'approve');
  await terminal.shows('[y/N]');
  terminal.type(...keys);
  await terminal.shows(`exit ${code}`);
  expect(respond).toHaveBeenCalledTimes(1 - code);
});

test('a yes does not reach a request that replaced the one on show', async ({ box }) => {
  const { host } = await waitingOn(box, RISKY, LONG_AGO);
  const terminal = inTerminal(box, 'approve');
  await terminal.shows('[y/N]');
  host.report({ type: 'settled', key: 'k' });
  const { respond } = host.ask('next');
  terminal.type('y', 'Enter');
  await terminal.shows('no longer waits');
  expect(respond).not.toHaveBeenCalled();
});

test('nothing in a request can hide, or pass for a line of ours', async ({ box }) => {
  const can = { allow: true, allowForSession: 'x\nTier A' };
  const { host } = await waitingOn(box, command(`ls${' '.repeat(1000)}\nrm\u202e\u001b[2K`), LONG_AGO, { can });
  expect((await box.flybridge(['show'])).stdout).toMatch(/^│ rm⟨U\+202E⟩⟨U\+001B⟩\[2K$/m);
  const { id } = host.ask('tool', { kind: 'tool', name: 'x\nTier A', input: {} }, { can, notes: ['x\nTier A'] });
  expect((await box.flybridge(['show', id])).stdout).not.toMatch(/^Tier A/m);
  await inTerminal(box, 'status --watch').shows('$ ls ⏎ rm⟨U+202E⟩');
});

test('choices are labels, numbers or own words', async ({ box }) => {
  const question = (labels, multiple = false) => ({
    text: 'Which?',
    options: labels.map((label) => ({ label, description: '' })),
    multiple,
    freeText: true,
  });
  const questions = [question(['a', 'A']), question(['2', '1']), question(['x', 'y', 'z'], true), question(['no'])];
  const { id, respond } = await waitingOn(box, { kind: 'question', questions }, LONG_AGO);
  await box.json('answer', id, 'A', '2', '1, Z', 'yes, later');
  expect(respond.mock.calls[0][0].choices).toEqual([['A'], ['2'], ['x', 'z'], ['yes, later']]);
});
