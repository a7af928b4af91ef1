// Which of a program's words are paths, and what it does to them.
import type { Access } from '../access.ts';
import { withHome } from '../path-text.ts';
import { byProgram, type Call, hasOption, PROSE_OPTION } from './call.ts';
import type { Scan } from './scan.ts';

interface Usage {
  /** What it does to its operands. None of them is a path if this is unset. */
  operands?: Access;
  /** The first operand is a pattern or a script, unless one of these options gave that. */
  patternUnless?: RegExp;
  /** Writes to its last operand, if it has several. */
  writesLast?: boolean;
  /** With one of these options, it writes to its operands. */
  inPlace?: RegExp;
  /** Options whose value it writes to. */
  outputs?: RegExp;
  /** Options whose value is no path. */
  prose?: RegExp;
}

const USAGES = byProgram<Usage>({
  'echo printf true false : sleep seq date tr basename dirname expr which type command read set shift exit return': {},
  'export declare typeset local unset printenv alias kill pkill killall pgrep man': {},
  'ls stat test [ du df tree realpath readlink find fd': { operands: 'list' },
  'cat head tail less more wc nl diff cmp file bat': { operands: 'read' },
  'cut sort': { operands: 'read', outputs: /^-o$/, prose: /^-[dtk]$/ },
  'grep egrep fgrep rg ag': { operands: 'read', patternUnless: /^(-[ef]|--(regexp|file|files))$/, prose: /^-[er]$/ },
  sed: {
    operands: 'read',
    patternUnless: /^(-[ef]|--expression)$/,
    inPlace: /^(-[a-zA-Z]*i|--in-place)/,
    prose: /^(-e|--expression)$/,
  },
  'awk gawk jq yq': { operands: 'read', patternUnless: /^-f$/, inPlace: /^-i$/, prose: /^-[Fv]$/ },
  'perl ruby': { operands: 'mention', inPlace: /^-[a-z0-9]*i/ },
  'rm rmdir unlink shred trash touch mkdir mkfifo tee truncate chmod chown chgrp mv': {
    operands: 'write',
    outputs: /^-t$/,
  },
  'cp ln install rsync scp ditto uniq': { operands: 'mention', writesLast: true, outputs: /^-t$/ },
  curl: { operands: 'mention', outputs: /^-[a-zA-Z]*o$/, prose: /^-[a-zA-Z]*[HX]$/ },
  wget: { operands: 'mention', outputs: /^-[a-z]*[OP]$/ },
  unzip: { operands: 'mention', outputs: /^-d$/ },
  'cc gcc g++ clang clang++ go rustc base64 pandoc': { operands: 'mention', outputs: /^-o$/ },
  'prettier biome eslint ruff gofmt': { operands: 'mention', inPlace: /^(-w|--write|--fix)$/ },
  git: { operands: 'mention', prose: /^(-[a-z]*m|-[bBSG])$/ },
  gh: { operands: 'mention', prose: /^-[tbqH]$/ },
  'npm pnpm yarn bun pytest jest vitest': { operands: 'mention', prose: /^-[ktg]$/ },
});
const UNKNOWN_USAGE: Usage = { operands: 'mention' };
const OUTPUT_OPTION = /^--(output|output-dir|output-document|out|out-?dir|out-?file|target-directory)$/i;
const EXTRACTS = /^(-?(?=.*x)[a-zA-Z]+|--extract)$/;
const URL = /^(?!file:)[a-z][a-z+]*:\/\//i;
const GIT_LISTS = /^(status|check-ignore|ls-files|rm)$/;
const GIT_CREATES = /^(clone .|init|worktree add)/;

/** Some programs' usage depends on their mode. */
function usageOf({ program, args, operands }: Call): Usage {
  const usage = USAGES.get(program) ?? UNKNOWN_USAGE;
  if (program === 'tar') {
    const extracts = EXTRACTS.test(args[0] ?? '') || args.includes('-x');
    if (extracts) return { ...usage, outputs: /^(-C|--directory)$/ };
    return /^-?[a-zA-Z]*c/.test(args[0] ?? '') ? { ...usage, outputs: /^(-[a-zA-Z]*f|--file)$/ } : usage;
  }
  if (program === 'find' && args.includes('-delete')) return { operands: 'write' };
  if (program !== 'git') return usage;
  if (GIT_LISTS.test(operands[0] ?? '')) return { ...usage, operands: 'list' };
  if (operands[0] === 'grep') return { prose: /^/ };
  return GIT_CREATES.test(`${operands[0]} ${operands[1]}`) ? { ...usage, writesLast: true } : usage;
}

/** An unknown program may find a path inside a word, as in `of=x`, `@x` or `x:/mount`. */
function mention(scan: Scan, word: string): void {
  if (URL.test(word)) {
    if (/^(https?|ftp|wss?):/i.test(word)) scan.findings.note('network', 'Uses the network');
  } else if (!/\s/.test(word) || /^[~./]/.test(word)) {
    for (const piece of word.split(/[=:@,]/)) scan.touch(withHome(piece, scan.site.home), 'mention');
  }
}

export function scanFiles(scan: Scan, call: Call): void {
  const usage = usageOf(call);
  if (!usage.operands) return;
  const touch = (word: string, access: Access): void => {
    if (access === 'mention' || URL.test(word)) mention(scan, word);
    else if (word !== '-') scan.touch(word, access);
  };

  for (const [name, value] of call.options) {
    if (value === undefined || PROSE_OPTION.test(name) || usage.prose?.test(name) || value.startsWith('!')) continue;
    touch(withHome(value, scan.site.home), usage.outputs?.test(name) || OUTPUT_OPTION.test(name) ? 'write' : 'mention');
  }

  const startsWithPattern = usage.patternUnless && !hasOption(call, usage.patternUnless);
  // BSD's `sed -i ''` puts an empty word before the script.
  const operands = startsWithPattern
    ? call.operands.slice(call.program === 'sed' && call.operands[0] === '' ? 2 : 1)
    : call.operands;
  const access = usage.inPlace && hasOption(call, usage.inPlace) ? 'write' : usage.operands;
  const writesLast = usage.writesLast && operands.length > 1 && !hasOption(call, /^(-t|--target-directory)$/);
  for (const [at, word] of operands.entries()) {
    if (call.program === 'dd' && word.startsWith('of=')) touch(withHome(word.slice(3), scan.site.home), 'write');
    else touch(word, writesLast && at === operands.length - 1 ? 'write' : access);
  }
}
