import { expect, test } from 'vitest';
import { Log } from './log.ts';

test("a failure is logged by its kind and place, and not by its message, which may quote a person's words", () => {
  let line = '';
  const error = Object.assign(new TypeError('bad value\n    at hunter2'), { code: '22021', detail: 'hunter2' });
  expect(new Log((text) => (line = text)).explain('ask_failed', error)).not.toContain('hunter2');
  expect(JSON.parse(line)).toMatchObject({ error: 'TypeError', code: '22021', stack: expect.any(Array) });
  expect(line).not.toContain('hunter2');
});
