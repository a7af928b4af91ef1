import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { limits } from './limits.ts';

test('the manual lists every limit, and no other', () => {
  const listed = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8').match(/(?<=^\| `)\w+/gm);
  expect(listed.sort()).toEqual(Object.keys(limits).sort());
});
