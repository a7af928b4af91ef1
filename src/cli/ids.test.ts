import { expect, test } from 'vitest';
import { findRequest, findSession, shortSessionIds } from './ids.ts';

const byId = (ids) => new Map(ids.map((id) => [id, { id }]));
const ids = ['codex:0195fa2e-aaaa', 'codex:0195fa2e-bbbb', 'claude:77777777-cccc', 'x:1', 'x:12'];
const mirror = { sessions: byId(ids), requests: byId(['apr_ab12', 'apr_ab34']) };

test('every short id that is shown finds its own session', () => {
  const short = shortSessionIds(ids);
  expect(short.get('claude:77777777-cccc')).toBe('claude:77777777');
  expect(ids.map((id) => findSession(mirror, short.get(id)).id)).toEqual(ids);
});

test('the part before the id proper may be left out', () => {
  expect([findSession(mirror, '777').id, findRequest(mirror, 'ab3').id]).toEqual([ids[2], 'apr_ab34']);
});

test('an ambiguous or empty id matches nothing', () => {
  expect(() => findSession(mirror, '0195')).toThrow('2 session ids');
  expect(() => findRequest(mirror, 'ab')).toThrow('2 waiting request ids');
  const alone = { sessions: byId(['x:1']), requests: byId(['apr_ab12']) };
  expect(() => findSession(alone, '')).toThrow('There is no');
  for (const typed of ['', 'apr_']) expect(() => findRequest(alone, typed)).toThrow('There is no');
});

test('a short id stays unique when another Codex session starts a second later', () => {
  const [first, second] = ['codex:01a2d551-4cb6-7ed3-a6c3-a9b5e40bdbdb', 'codex:01a2d551-509e-7a42-afdd-777dab352813'];
  const shown = shortSessionIds([first]).get(first);
  expect(findSession({ sessions: byId([first, second]) }, shown).id).toBe(first);
});
