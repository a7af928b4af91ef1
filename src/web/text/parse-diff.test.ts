import { expect, test } from 'vitest';
import { parseDiff } from './parse-diff.ts';

const kinds = (diff) =>
  parseDiff(diff)
    .map(({ kind }) => kind)
    .join(' ');

test('each file counts its own changes', () => {
  const rows = parseDiff('--- a\n+++ a\n@@ -1 +1,2 @@\n-x\n+y\n+z\n--- b\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n');
  expect(rows.filter(({ kind }) => kind === 'file')).toEqual([
    { kind: 'file', before: 'a', after: 'a', added: 2, removed: 1 },
    { kind: 'file', before: 'b', after: '/dev/null', added: 0, removed: 1 },
  ]);
});

test('a marker or an empty line does not end a hunk', () => {
  expect(kinds('@@ -1,2 +1,2 @@\n\n-x\n\\ No newline at end of file\n+x\n')).toBe('hunk context removed other added');
});

test('lines beyond the counts are still shown', () => {
  expect(parseDiff('@@ -0,0 +1 @@\n+x\n+surprise\n').at(-1)).toEqual({ kind: 'other', text: '+surprise' });
});
