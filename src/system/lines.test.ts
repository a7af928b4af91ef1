import { once } from 'node:events';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readLines } from './lines.ts';

async function linesOf(text, chunkBytes) {
  const bytes = Buffer.from(text);
  const stream = new Readable({ read() {} });
  const found = [];
  readLines(stream, { limit: 5, onLine: (line) => found.push(line), onOverflow: () => found.push('overflow') });
  for (let at = 0; at < bytes.length; at += chunkBytes) stream.push(bytes.subarray(at, at + chunkBytes));
  stream.push(null);
  await once(stream, 'end');
  return found;
}

test.each([1, 3, 100])('lines are the same in chunks of %i bytes', async (size) => {
  expect(await linesOf('é😀\n\n \r\n12345\nlast', size)).toEqual(['é😀', '12345', 'last']);
  expect(await linesOf('ok\n123456\nafter\n', size)).toEqual(['ok', 'overflow']);
});
