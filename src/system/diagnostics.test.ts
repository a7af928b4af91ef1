import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../test/support/core-rig.ts';
import { limits } from '../protocol/limits.ts';
import { diagnosticLog } from './diagnostics.ts';

test('the diagnostic log is bounded in size and in rate, and holds no escapes', () => {
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(Date, 'now').mockReturnValue(5000);
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const path = join(scratchFolder(), 'test.log');
  writeFileSync(path, Buffer.alloc(limits.diagnosticLogBytes + 1));
  const warn = diagnosticLog(path);
  for (let count = 0; count < 1000; count++) warn('\u001b[2Jfault');
  expect(readFileSync(path, 'utf8')).toMatch(/^(\S+Z fault\n){49}.* left out\.\n$/);
  expect(statSync(`${path}.1`).size).toBe(limits.diagnosticLogBytes + 1);
});
