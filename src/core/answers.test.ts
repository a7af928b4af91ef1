import { expect, test, vi } from 'vitest';
import { deferred, OWNER, Rig } from '../../test/support/core-rig.ts';
import { limits } from '../protocol/limits.ts';
import { NoEvidence } from './agent.ts';

const question = (fields = {}) => ({
  kind: 'question',
  questions: [
    { text: 'Which?', options: [{ label: 'a' }, { label: 'b' }], multiple: false, freeText: false, ...fields },
  ],
});

test('the first answer wins while the agent is still taking it', async () => {
  const rig = await Rig.start();
  const { id, respond } = rig.session('s').ask('k');
  const outcomes = await Promise.all([rig.answer(id, 'deny'), rig.answer(id, 'allow')]);
  expect(outcomes.map(({ status }) => status)).toEqual(['done', 'failed']);
  expect((await rig.answer(id, 'allow')).status).toBe('failed');
  expect(respond.mock.calls).toEqual([[{ decision: 'deny' }]]);
});

test('an answer in the terminal takes the request from every surface, and is logged', async () => {
  const rig = await Rig.start();
  const host = rig.session('s');
  const { id, respond } = host.ask('k');
  const client = rig.client();
  host.report({ type: 'settled', key: 'k', inTerminal: 'deny' });
  expect((await rig.answer(id, 'allow')).status).toBe('failed');
  await rig.clock.advance(100);
  expect(client.mirror.requests.size).toBe(0);
  expect(respond).not.toHaveBeenCalled();
  expect(rig.log()[0]).toMatchObject({ action: 'deny', door: 'terminal', requestId: id, outcome: 'done' });
});

test('several requests of one session all show, and an answer reaches only its own', async () => {
  const rig = await Rig.start();
  const host = rig.session('s');
  const [first, second] = [host.ask('1'), host.ask('2', undefined, { subagent: 'explorer' })];
  const twin = rig.session('other').ask('2');
  expect([...rig.client().mirror.requests.keys()]).toEqual([first.id, second.id, twin.id]);
  await rig.answer(second.id, 'allow');
  expect([first, second, twin].map(({ respond }) => respond.mock.calls.length)).toEqual([0, 1, 0]);
  expect(rig.view('s').status).toBe('waiting');
  await rig.answer(first.id, 'deny');
  expect(rig.view('s').status).toBe('working');
});

test('a late answer cannot reach another request that reuses the key', async () => {
  const rig = await Rig.start();
  const host = rig.session('s');
  const seen = host.ask('0', { kind: 'command', command: 'ls' });
  host.report({ type: 'settled', key: '0' });
  const unseen = host.ask('0', { kind: 'command', command: 'rm -r src' });
  expect((await rig.answer(seen.id, 'allow')).status).toBe('failed');
  expect(unseen.respond).not.toHaveBeenCalled();
});

test('a request that is found again after a restart has the same id', async () => {
  const rig = await Rig.start();
  const { id } = rig.session('s').ask('k');
  await rig.restart();
  const again = rig.session('s').ask('k');
  expect((await rig.answer(id, 'allow')).status).toBe('done');
  expect(again.respond).toHaveBeenCalledOnce();
});

test('a request can be answered in the very moment that it is announced', async () => {
  const rig = await Rig.start();
  const outcomes = [];
  rig.core.board.requestChanged.on(({ id }) => outcomes.length === 0 && outcomes.push(rig.answer(id, 'allow')));
  rig.session('s').ask('k');
  expect((await outcomes[0]).status).toBe('done');
});

test.each([
  ['ends', (_, host) => host.report({ type: 'ended' })],
  ['is opened afresh', (rig) => rig.session('s', 'idle')],
])('a request dies when its session %s, and the answer does not become a message', async (_, end) => {
  const rig = await Rig.start();
  const host = rig.session('s');
  const { id, respond } = host.ask('k');
  end(rig, host);
  host.ask('from the old handle');
  expect(rig.client().mirror.requests.size).toBe(0);
  expect((await rig.answer(id, 'allow')).status).toBe('failed');
  expect([respond.mock.calls, host.sent()]).toEqual([[], []]);
});

test('the intent is logged first, and success only once the agent has taken the answer', async () => {
  const rig = await Rig.start();
  const taken = deferred();
  const { id } = rig.session('s').ask('k', undefined, { respond: () => taken.promise });
  const outcome = rig.answer(id, 'deny', { note: 'not now' });
  await rig.clock.advance();
  expect(rig.view('s').status).toBe('waiting');
  const entry = { action: 'deny', ...OWNER, sessionId: 's', requestId: id, detail: '$ run k\n→ not now' };
  expect(rig.log()).toMatchObject([{ ...entry, at: rig.clock.now(), outcome: 'unknown' }]);
  taken.resolve();
  await outcome;
  expect(rig.log()).toMatchObject([{ ...entry, outcome: 'done' }]);
});

test('an answer that the agent never confirms is unknown, and no second one follows', async () => {
  const rig = await Rig.start();
  const { id, respond } = rig.session('s').ask('k');
  respond.mockRejectedValueOnce(new NoEvidence('silence'));
  expect((await rig.answer(id, 'deny')).status).toBe('unknown');
  expect((await rig.answer(id, 'allow')).status).toBe('failed');
  expect(respond).toHaveBeenCalledOnce();
  expect(rig.client().mirror.requests.get(id).can).toMatchObject({ allow: false, deny: false });
});

test('an answer that certainly failed may be given again', async () => {
  const rig = await Rig.start();
  const { id, respond } = rig.session('s').ask('k');
  respond.mockRejectedValueOnce(new Error('busy'));
  expect(await rig.answer(id, 'allow')).toEqual({ status: 'failed', message: 'busy' });
  expect((await rig.answer(id, 'allow')).status).toBe('done');
});

test('what cannot be logged is not allowed', async () => {
  const rig = await Rig.start();
  const { id, respond } = rig.session('s').ask('k');
  vi.spyOn(rig.store, 'addLogEntry').mockImplementation(() => {
    throw new Error('disk full');
  });
  expect(await rig.answer(id, 'allow')).toEqual({ status: 'failed', message: 'disk full' });
  expect(respond).not.toHaveBeenCalled();
});

test.each([
  ['an approval that is not offered', undefined, { allow: false }, 'allow'],
  ['a denial that is not offered', undefined, { deny: false }, 'deny'],
  ['a note that would be lost', undefined, { note: false }, 'deny', { note: 'why' }],
  ['a standing grant that is not offered', undefined, {}, 'allow_session'],
  ['choices for a command', undefined, {}, 'answer', { choices: [['a']] }],
  ['an approval for a question', question(), {}, 'allow'],
  ['too few answers', question(), {}, 'answer', { choices: [] }],
  ['a blank answer', question({ freeText: true }), {}, 'answer', { choices: [[' ']] }],
  ['two choices for one', question(), {}, 'answer', { choices: [['a', 'b']] }],
  ['own words where none are taken', question(), {}, 'answer', { choices: [['c']] }],
])('%s is refused, and the request still waits', async (_, action, can, decision, fields) => {
  const rig = await Rig.start();
  const { id, respond } = rig.session('s').ask('k', action, { can: { allow: true, deny: true, note: true, ...can } });
  expect((await rig.answer(id, decision, fields)).status).toBe('failed');
  expect(respond).not.toHaveBeenCalled();
  expect(rig.core.board.requests.get(id).claimed).toBe(false);
});

test('an agent may deny, and may not allow in any form', async () => {
  const rig = await Rig.start();
  const agent = { ...OWNER, runByAgent: 'CLAUDECODE' };
  const host = rig.session('s');
  const command = host.ask('c', undefined, { can: { allow: true, deny: true, allowForSession: 'all' } });
  const outcomes = [
    await rig.answer(command.id, 'allow', {}, agent),
    await rig.answer(command.id, 'allow_session', {}, agent),
    await rig.answer(host.ask('q', question()).id, 'answer', { choices: [['a']] }, agent),
    await rig.answer(command.id, 'deny', {}, agent),
  ];
  expect(outcomes.map(({ status }) => status)).toEqual(['failed', 'failed', 'failed', 'done']);
});

test('past the limit, a terminal keeps its own prompt and a session that we started is denied', async () => {
  const rig = await Rig.start();
  const terminal = rig.session('t');
  for (let count = 0; count < limits.requests; count++) terminal.ask(String(count));
  expect(terminal.ask('over').respond).not.toHaveBeenCalled();
  const { respond } = rig.session('s', 'working', { origin: 'started' }).ask('over');
  expect(respond.mock.calls).toMatchObject([[{ decision: 'deny' }]]);
  expect(rig.core.board.requests.size).toBe(limits.requests);
});
