import { doubt } from './doubt.ts';

/** A word as a program gets it. A glob that matches something can only ever stand for paths. */
export interface Argument {
  text: string;
  matches?: string[];
}

/** The flags that are harmless in both the GNU and the BSD program, or refused by one of them. */
export interface Syntax {
  /** Short flags without a value, which may be joined. */
  letters?: string;
  /** Flags that are one whole word. */
  words?: RegExp;
  /** Flags that always take a value, joined or as the next word, and what that may be. */
  valued?: Record<string, RegExp>;
  /** Most BSD programs take whatever follows an operand for a file. */
  flagsAfterOperands?: boolean;
}

export interface Parsed {
  flags: [name: string, value: string][];
  operands: Argument[];
  /** How many operands came before `--`, if there was one. */
  beforeDashes?: number;
}

export const ANY = /^/;
export const NUMBER = /^\d+$/;

export function literal({ text, matches }: Argument): string {
  return matches ? doubt('Has a glob where it could stand for more than files') : text;
}

export function pathsOf(operands: Argument[]): string[] {
  return operands.flatMap(({ text, matches = [] }) => [text, ...matches]);
}

export function hasFlag({ flags }: Parsed, ...names: string[]): boolean {
  return flags.some(([name]) => names.includes(name));
}

export function valuesOf({ flags }: Parsed, ...names: string[]): string[] {
  return flags.flatMap(([name, value]) => (names.includes(name) ? [value] : []));
}

export function refuseFlag(flag: string): never {
  return doubt(`${flag.split('=')[0]} is not a flag known to be harmless`);
}

/** Splits `-rnA3` into `-r`, `-n` and `-A` with `3`, and `--glob=x` at its sign. */
function flagsIn(word: string, { letters = '', words }: Syntax): { plain: string[]; name?: string; joined?: string } {
  if (words?.test(word)) return { plain: [word] };
  if (word.startsWith('--')) {
    const sign = word.indexOf('=');
    return sign < 0
      ? { plain: [], name: word }
      : { plain: [], name: word.slice(0, sign), joined: word.slice(sign + 1) };
  }
  let at = 1;
  while (at < word.length && letters.includes(word.charAt(at))) at++;
  const plain = [...word.slice(1, at)].map((letter) => `-${letter}`);
  if (at === word.length) return { plain };
  // ripgrep drops the sign in `-g=x`, and other programs keep it.
  if (word[at + 1] === '=') refuseFlag(word);
  return { plain, name: `-${word[at]}`, joined: word.slice(at + 1) || undefined };
}

export function parseOptions(args: Argument[], syntax: Syntax): Parsed {
  const parsed: Parsed = { flags: [], operands: [] };
  const ahead = [...args];
  for (let arg = ahead.shift(); arg; arg = ahead.shift()) {
    if (parsed.beforeDashes !== undefined || !/^-./.test(arg.text)) {
      parsed.operands.push(arg);
      continue;
    }
    if (parsed.operands.length > 0 && !syntax.flagsAfterOperands) doubt('Has a flag after a file name');
    if (arg.text === '--') {
      parsed.beforeDashes = parsed.operands.length;
      continue;
    }
    const { plain, name, joined } = flagsIn(literal(arg), syntax);
    for (const flag of plain) parsed.flags.push([flag, '']);
    if (name === undefined) continue;
    const allowed = syntax.valued?.[name] ?? refuseFlag(name);
    const value = joined ?? literal(ahead.shift() ?? refuseFlag(name));
    // git picks some flags out before it reads values, so `--grep -L1,9:.env` would print that file.
    if (!allowed.test(value) || (joined === undefined && value.startsWith('-'))) refuseFlag(name);
    parsed.flags.push([name, value]);
  }
  return parsed;
}
