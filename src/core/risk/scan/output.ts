// What a program prints, so that it can be followed down a pipe or into a substitution.
import { lastName } from '../path-text.ts';
import { type Call, hasOption, optionValues, setOf } from './call.ts';
import { FETCHED, type Scan, UNKNOWN } from './scan.ts';

const DOWNLOADERS = setOf('curl wget http https aria2c nc ncat netcat');
const DECODERS = setOf('base64 base32 xxd');

function markDownloads(scan: Scan, call: Call): void {
  const named = optionValues(call, /^(-[a-zA-Z]*[oO]|--output|--output-document)$/);
  const keepsName = call.program === 'wget' || hasOption(call, /^(-[a-zA-Z]*O|--remote-name)/);
  for (const path of [...named, ...(keepsName ? call.operands.map(lastName) : [])]) scan.markDownloaded(path);
}

export function outputOf(scan: Scan, call: Call): string {
  const { program, args, operands, input } = call;
  if (DOWNLOADERS.has(program)) {
    markDownloads(scan, call);
    return FETCHED;
  }
  if (DECODERS.has(program) && hasOption(call, /^(-[dDr]|--decode)/)) return FETCHED;
  if (program === 'echo' || program === 'printf') return args.slice(/^-[neE]+$/.test(args[0] ?? '') ? 1 : 0).join(' ');
  if (program === 'cat' && operands.length === 0) return input;
  if (program === 'pwd') return scan.cwd ?? UNKNOWN;
  if (program === 'git' && args.includes('--show-toplevel')) return scan.site.root ?? UNKNOWN;
  // The name stands in for its path or its process id.
  if (/^(which|command|pgrep|pidof)$/.test(program)) return operands.at(-1) ?? UNKNOWN;

  if (!input.includes(FETCHED) && !operands.some((path) => scan.isDownloaded(path))) return UNKNOWN;
  if (program === 'tee') for (const path of operands) scan.markDownloaded(path);
  return FETCHED;
}
