// Programs that take code: in an argument, from a file, or on standard input.
import { withHome } from '../path-text.ts';
import { byProgram, type Call } from './call.ts';
import { FETCHED, type Scan } from './scan.ts';

export type ScanScript = (scan: Scan, source: string, input?: string) => string;

interface Interpreter {
  isShell?: boolean;
  /** The option after which the code comes. */
  inline?: RegExp;
  /** Options that take the next word. */
  valued?: RegExp;
}

const INTERPRETERS = byProgram<Interpreter>({
  'sh bash zsh dash ksh ash fish': {
    isShell: true,
    inline: /^-(?=.*c)[a-zA-Z]+$/,
    valued: /^([-+][a-z]*[oO]|--rcfile|--init-file)$/,
  },
  'source .': { isShell: true },
  python: { inline: /^-[a-zA-Z]*c$/, valued: /^-[WX]$/ },
  'node bun tsx deno': { inline: /^(-e|-p|--eval|--print|eval)$/, valued: /^(-r|--require|--import)$/ },
  'ruby perl osascript lua': { inline: /^-[a-zA-Z0-9]*[eE]$/ },
  php: { inline: /^-r$/ },
  'pwsh powershell': { inline: /^-(c|command)$/i },
});

/** Programs that hand some of their words to a shell, and which words. */
const SHELL_TEXT = byProgram<(args: string[]) => string | undefined>({
  eval: (args) => args.join(' '),
  trap: (args) => args[0],
  watch: (args) => args.slice(args.findIndex((arg) => !/^[-\d]/.test(arg))).join(' '),
  'su script flock npx': (args) => wordsAfter(args, /^(-[a-z]*c|--command|--call)$/)?.[0],
  env: (args) => wordsAfter(args, /^(-[a-z]*S|--split-string)$/)?.join(' '),
});

const DELETES_A_TREE = /\b(rmtree|rm_rf|rimraf)\s*\(|\brm(dir)?(Sync)?\([^)]{0,200}recursive/;
const RUNS_TEXT = /\b(exec|eval)\s*\(/;
const FETCHES = /\b(urlopen|fetch|requests\.\w+)\s*\(/;
const QUOTED_PATH = /["']([~./][^\s"']{1,200})["']/g;

function wordsAfter(args: string[], option: RegExp): string[] | undefined {
  const at = args.findIndex((arg) => option.test(arg));
  return at < 0 ? undefined : args.slice(at + 1);
}

export function noteFetchedCode(scan: Scan): void {
  scan.findings.note('downloadedCode', 'Runs code that it downloads or decodes');
}

/** Where the code comes from, and the words left over for it. */
function sourceOf({ args, input }: Call, { isShell, inline, valued }: Interpreter): { code?: string; rest: string[] } {
  let isInline = false;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (!isInline && (arg === '-' || arg === '/dev/stdin' || (isShell && arg === '-s'))) break;
    if (inline?.test(arg)) isInline = true;
    else if (valued?.test(arg)) at++;
    else if (!/^[-+]/.test(arg)) return isInline ? { code: arg, rest: args.slice(at + 1) } : { rest: args.slice(at) };
  }
  return { code: input, rest: [] };
}

/** Other languages are not parsed. Only the plainest signs in them are looked for. */
function scanForeignCode(scan: Scan, code: string, input: string): void {
  const fetches = FETCHES.test(code);
  if (fetches) scan.findings.note('network', 'Uses the network');
  if (RUNS_TEXT.test(code) && (fetches || input.includes(FETCHED))) noteFetchedCode(scan);
  if (DELETES_A_TREE.test(code)) scan.findings.note('destructive', 'Deletes a folder and all in it');
  for (const [, path = ''] of code.matchAll(QUOTED_PATH)) scan.touch(withHome(path, scan.site.home), 'mention');
}

/** Gives the words that were not code and what the code prints, or undefined if the program is given no code. */
export function scanCode(
  scan: Scan,
  call: Call,
  scanScript: ScanScript,
): { rest: string[]; output: string } | undefined {
  const interpreter = INTERPRETERS.get(call.program);
  const { code, rest } = interpreter
    ? sourceOf(call, interpreter)
    : { code: SHELL_TEXT.get(call.program)?.(call.args), rest: [] };
  if (code === undefined) {
    if (rest[0] !== undefined && scan.isDownloaded(rest[0])) noteFetchedCode(scan);
    return undefined;
  }
  if (code.includes(FETCHED)) noteFetchedCode(scan);
  const input = code === call.input ? '' : call.input;
  if (interpreter && !interpreter.isShell) {
    scan.spend('parsedChars', code.length);
    scanForeignCode(scan, code, input);
    return { rest, output: '' };
  }
  const run = (): string => scan.nested(() => scanScript(scan, code, input));
  return { rest, output: call.program === 'eval' ? run() : scan.apart(run) };
}
