// Scans one run of a program, and whatever that runs in turn.
import { lastName } from '../path-text.ts';
import { type Call, callOf } from './call.ts';
import { scanDatabase } from './databases.ts';
import { scanFiles } from './files.ts';
import { noteFetchedCode, type ScanScript, scanCode } from './interpreters.ts';
import { scanKnownCommand } from './known-commands.ts';
import { outputOf } from './output.ts';
import { scanProduction } from './production.ts';
import { FETCHED, isKnown, type Scan, UNKNOWN } from './scan.ts';
import { assign, readVariable } from './variables.ts';
import { gitSubcommand, type Inner, innerCommand, splitFind } from './wrappers.ts';

const SYSTEM_PROGRAM = /^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/[^/]+$/;

/** One name for `/bin/RM`, zsh's `=rm`, `python3.12`, `mkfs.ext4` and `vercel@latest`. */
function programName(word: string): string {
  const name = lastName(word).toLowerCase();
  return /^(python|pip|mkfs)(?=[\d.])/.exec(name)?.[0] ?? name.replace(/^=|(?<=.)@.*/gs, '');
}

/** Gives what it would print. */
export function scanProgram(scan: Scan, words: string[], input: string, scanScript: ScanScript): string {
  const [first, ...args] = words;
  if (first === undefined) return '';
  scan.spend('expandedChars', input.length);
  const program = programName(first);
  const isScript = first.includes('/') && !SYSTEM_PROGRAM.test(first);
  if (isScript) scan.touch(first, 'read');
  if (first.includes(FETCHED) || (isScript && scan.isDownloaded(first))) noteFetchedCode(scan);
  const run = (inner: string[]): string => scan.nested(() => scanProgram(scan, inner, input, scanScript));

  const call = callOf(program, args, input);
  if (followShellState(scan, call)) return '';
  if (program === 'git') return scanGit(scan, call);
  if (program === 'python' && args[0] === '-m') return run(args.slice(1));
  if (program === 'find') {
    const { own, commands } = splitFind(args);
    for (const command of commands) scan.apart(() => run(command));
    const deletes = commands.some(([name = '']) => programName(name) === 'rm');
    return scanCall(scan, callOf(program, deletes ? [...own, '-delete'] : own, input), isScript);
  }

  const code = scanCode(scan, call, scanScript);
  if (code) {
    const options = call.options.map(([name]) => name).filter((name) => name.length < 16);
    // The marker keeps `env -S …` from passing for a bare `env`.
    const output = scanCall(scan, callOf(program, [...options, ...code.rest, UNKNOWN], input), isScript);
    return code.output || output;
  }

  const inner = innerCommand(program, args);
  if (inner) return scanWrapper(scan, call, inner, run);
  if (program === 'node' && lastName(call.operands[0] ?? '') === 'flybridge.js') return run(call.operands);
  return scanCall(scan, call, isScript);
}

function scanCall(scan: Scan, call: Call, isScript: boolean): string {
  scanKnownCommand(scan, call);
  scanDatabase(scan, call);
  scanProduction(scan, call, isScript);
  scanFiles(scan, call);
  return outputOf(scan, call);
}

function scanWrapper(scan: Scan, { program, input }: Call, inner: Inner, run: (words: string[]) => string): string {
  const own = inner.own.filter((word) => !assign(scan, word));
  scanKnownCommand(scan, callOf(program, [...own, UNKNOWN], input));
  const piped = program === 'xargs' && isKnown(input) ? input.split(/\s+/).filter(Boolean) : [];
  // These two run a builtin in the shell itself, so its `cd` lasts.
  if (program === 'builtin' || program === 'command') return run(inner.words);
  return inFolder(scan, inner, () => run([...inner.words, ...piped]));
}

function scanGit(scan: Scan, { args, input }: Call): string {
  const inner = gitSubcommand(args) ?? { own: args, words: [] };
  scanFiles(
    scan,
    callOf(
      'git',
      inner.own.filter((word) => word !== inner.folder),
      input,
    ),
  );
  return inFolder(scan, inner, () => scanCall(scan, callOf('git', inner.words, input), false));
}

function inFolder(scan: Scan, { folder }: Inner, work: () => string): string {
  return scan.apart(() => {
    if (folder !== undefined) scan.changeFolder(folder);
    return work();
  });
}

/** Follows the builtins that change the folder or variables. Says whether that was all there is to the call. */
function followShellState(scan: Scan, { program, operands }: Call): boolean {
  if (program === 'printenv') for (const name of operands) readVariable(scan, name);
  if (program === 'export') for (const word of operands) assign(scan, word);
  if (!/^(cd|chdir|pushd|popd)$/.test(program)) return false;
  const [target = scan.site.home] = operands;
  scan.changeFolder(program === 'popd' || target === '-' ? (scan.previousCwd ?? UNKNOWN) : target);
  return true;
}
