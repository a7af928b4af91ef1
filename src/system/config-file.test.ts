import { lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/core-rig.ts';
import { configFile } from './config-file.ts';

function fileWith(content) {
  const path = join(scratchFolder(), 'config.toml');
  if (content !== undefined) writeFileSync(path, content);
  return { path, config: configFile(path), text: () => readFileSync(path, 'utf8') };
}

const USUAL =
  '# mine\nbrightness = 10 # dim\nlater = 1.0\n\n[adapters.x] # note\nenabled = true\n\n[other]\nn = 0xff\n';

test.each([
  ['comments and unknown keys', USUAL],
  ['CRLF', USUAL.replaceAll('\n', '\r\n')],
  ['a byte-order mark', `\ufeff${USUAL}`],
  ['dotted keys', 'brightness = 10\nadapters.x.enabled = true # note'],
  ['inline tables', 'brightness = 10\nadapters = { x = { enabled = true, extra = 1 } }\n'],
  ['arrays over several lines', `app_priority = [\n  "a", # best\n  'b',\n]\n${USUAL}`],
])('a file with %s changes only where it must', async (_, before) => {
  const { config, text } = fileWith(before);
  await config.write({ brightness: 55, adapters: { x: { enabled: false } } });
  expect(text()).toBe(before.replace('= 10', '= 55').replace('true', 'false'));

  const adapters = { x: { enabled: false } };
  for (const id of ['y', 'a.b "c"', 'toString']) {
    adapters[id] = { enabled: true };
    await config.write({ adapters: { [id]: adapters[id] }, pinned_focus: id });
  }
  await config.write({ pinned_focus: undefined });
  expect(await config.read()).toEqual({
    brightness: 55,
    adapters,
    app_priority: /app_p/.test(before) ? ['a', 'b'] : undefined,
  });
});

test('a new file is private, and a linked one is replaced whole behind its link', async () => {
  const target = fileWith();
  await target.config.write({ brightness: 1 });
  const { mode, ino } = statSync(target.path);
  expect(mode & 0o777).toBe(0o600);
  const link = fileWith();
  symlinkSync(target.path, link.path);
  await link.config.write({ brightness: 2 });
  expect([lstatSync(link.path).isSymbolicLink(), target.text()]).toEqual([true, 'brightness = 2\n']);
  expect(statSync(target.path).ino).not.toBe(ino);
});

test.each([
  ['pause_leds = true\nbrightness =\n\n# next\nsleep_minutes = 1\n', ', line 2: '],
  ['a = 1\n\na = 2\n', ', line 3: '],
  ['# key_source = "pinned"\nkey_source = "newest"\n', ', line 2: key_source'],
  ['[adapters.a]\nenabled = true\n[adapters.b]\nenabled = "yes"\n', ', line 4: adapters.b.enabled'],
  [Buffer.from('# größe\n', 'latin1'), ' cannot be read'],
])('the broken file %j is named and left alone', async (content, where) => {
  const { path, config } = fileWith(content);
  await expect(config.read()).rejects.toThrow(path + where);
  await expect(config.write({ brightness: 1 })).rejects.toThrow(path + where);
  expect(readFileSync(path)).toEqual(Buffer.from(content));
});

test('an adapter may be named like a member of every object', async () => {
  const adapters = { valueOf: { enabled: false } };
  expect(Object.entries((await fileWith().config.write({ adapters })).adapters)).toEqual(Object.entries(adapters));
});

test('a change that would break the file is not blamed on it', async () => {
  const { config, text } = fileWith(USUAL);
  await expect(config.write({ brightness: -1 })).rejects.toThrow('That cannot be saved');
  expect(text()).toBe(USUAL);
});

test('a file caught empty in the middle of a save is not taken for one with no settings', async () => {
  const { path, config } = fileWith('');
  const reading = config.read();
  writeFileSync(path, 'brightness = 10\n');
  expect(await reading).toEqual({ brightness: 10 });
});
