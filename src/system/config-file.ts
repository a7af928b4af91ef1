import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import type { ConfigStorage } from '../core/ports.ts';
import { ConfigFile } from '../protocol/config.ts';
import { describeIssue } from '../protocol/issues.ts';
import { messageOf } from '../protocol/text.ts';
import { hasCode } from './errors.ts';

type Table = Record<string, unknown>;

const SAVE_MS = 500;

const toml = () => import('@decimalturn/toml-patch');

function readText(path: string): string {
  try {
    // Strict, or a save would replace each byte that could not be read.
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return '';
    throw new Error(`${path} cannot be read: ${messageOf(error)}`);
  }
}

/** Many editors save by emptying the file and then filling it. Read in between, it would undo every setting. */
async function settledText(path: string): Promise<string> {
  const text = readText(path);
  if (text !== '' || !existsSync(path)) return text;
  await sleep(SAVE_MS);
  return readText(path);
}

/** The line of a key, found by following its path down the file. */
function lineOf(text: string, keys: string[]): number {
  const lines = text.split('\n');
  let at = 0;
  for (const key of keys) {
    const escaped = key.replace(/[^\w]/g, '\\$&');
    const mention = new RegExp(`^([^#]*[\\s[.{,])?["']?${escaped}["']?\\s*[=.\\]]`);
    const found = lines.findIndex((line, index) => index >= at && mention.test(line.trimStart()));
    if (found >= 0) at = found;
  }
  return at + 1;
}

/** The parser notices that a key has no value only when it reaches the next thing in the file. */
function lineOfSyntaxError(text: string, error: unknown): number {
  const noticed = v.is(v.object({ line: v.number() }), error) ? error.line : 1;
  const valueless = text.split('\n', noticed).findIndex((line) => /^[^#=]+=\s*(#.*)?$/.test(line.trim()));
  return valueless < 0 ? noticed : valueless + 1;
}

async function parse(path: string, text: string): Promise<{ table: Table; config: ConfigFile }> {
  const invalid = (line: number, cause: string): Error =>
    new Error(`${path}, line ${line}: ${cause}. The file is left as it is; fix that line.`);
  let table: Table;
  try {
    table = text === '' ? {} : (await toml()).parse(text);
  } catch (error) {
    throw invalid(lineOfSyntaxError(text, error), messageOf(error).split('\n').at(-1) ?? '');
  }
  const result = v.safeParse(ConfigFile, table);
  if (result.success) return { table, config: result.output };
  const keys = (result.issues[0].path ?? []).map(({ key }) => key).filter((key) => typeof key === 'string');
  throw invalid(lineOf(text, keys), describeIssue(result.issues));
}

function merge(table: Table, changes: object): void {
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) {
      delete table[key];
    } else if (typeof value === 'object' && !Array.isArray(value)) {
      if (!Object.hasOwn(table, key)) table[key] = {};
      merge(table[key] as Table, value);
    } else {
      table[key] = value;
    }
  }
}

/** `config.toml`. A write changes only the keys given, and keeps comments, layout and keys that we do not know. */
export function configFile(path: string): ConfigStorage {
  return {
    async read() {
      return (await parse(path, await settledText(path))).config;
    },
    async write(changes) {
      const text = await settledText(path);
      const { table, config } = await parse(path, text);
      if (Object.keys(changes).length === 0) return config;
      merge(table, changes);
      const wanted = v.safeParse(ConfigFile, table);
      if (!wanted.success) throw new Error(`That cannot be saved in ${path}: ${describeIssue(wanted.issues)}.`);
      const { patch, stringify } = await toml();
      const format = { inlineTableStart: 2 };
      const patched = text.trim() === '' ? stringify(table, format) : patch(text, table, format);
      const result = await parse(path, patched);
      if (patched !== text) await (await import('atomically')).writeFile(path, patched, text ? {} : { mode: 0o600 });
      return result.config;
    },
  };
}
