import { expect, test } from 'vitest';
import { scriptOf } from './script.ts';

test.each([
  ['/bin/bash -lc ls', 'ls'],
  ["/bin/zsh -c 'touch a b'", 'touch a b'],
  [`/usr/bin/bash -lc "echo 'a \\"b\\"' \\\\ "'$HOME'`, `echo 'a "b"' \\ $HOME`],
])('%s runs %s', (command, script) => {
  expect(scriptOf(command)).toBe(script);
});

test.each([
  './bash -lc ls',
  '/tmp/bin/bash -lc ls',
  'bash -lc ls',
  '/bin/bash --rcfile x -lc ls',
  "/bin/bash -lc 'eval $0' 'rm x'",
  "/bin/bash -lc 'ls'; rm x",
  "/bin/bash -lc 'ls'\nrm x",
  '/bin/bash -lc "ls $(rm x)"',
  "/bin/bash -lc 'ls",
  "/bin/bash -lc ''",
])('%s is shown whole', (command) => {
  expect(scriptOf(command)).toBeUndefined();
});
