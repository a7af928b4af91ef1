// Programs that run another program, given as their own later words.
import { byProgram } from './call.ts';
import { UNKNOWN } from './scan.ts';

interface Wrapper {
  /** The word that makes it a wrapper, as `run` in `uv run`. */
  verb?: RegExp;
  /** Options that take the next word. */
  valued?: RegExp;
  /** Operands of its own, before the program. */
  operands?: number;
  /** Options whose value is the folder that the program runs in. */
  folder?: RegExp;
  /** Options with which it runs nothing. */
  inert?: RegExp;
}

export interface Inner {
  words: string[];
  /** The wrapper's words before them. */
  own: string[];
  folder?: string;
}

const WRAPPERS = byProgram<Wrapper>({
  'nohup setsid builtin busybox noglob nocorrect unbuffer caffeinate pkexec chronic cross-env': {},
  command: { inert: /^-[vV]$/ },
  exec: { valued: /^-a$/ },
  env: { valued: /^(-[uCP]|--unset|--chdir)$/, folder: /^(-C|--chdir)$/ },
  'sudo doas': { valued: /^(-[ugpCDhRT]|--user|--group)$/, folder: /^-D$/ },
  'nice ionice stdbuf time strace': { valued: /^-[ncioef]$/ },
  'timeout gtimeout': { valued: /^(-[sk]|--signal|--kill-after)$/, operands: 1 },
  'flock chroot taskset': { valued: /^-w$/, operands: 1 },
  'xargs parallel': { valued: /^-[IJnPLdsEaj]$/ },
  'npx bunx pnpx uvx': { valued: /^(-p|--package|--from|--with)$/ },
  'npm pnpm yarn bun': { verb: /^(exec|dlx|x)$/, valued: /^(-p|--package)$/ },
  'uv poetry pipenv pdm pipx conda': { verb: /^run$/, valued: /^(-n|--with|--python)$/ },
  'bundle mise direnv': { verb: /^exec$/ },
});
const FIND_RUNS = /^-(exec|execdir|ok|okdir)$/;
const GIT_VALUED = /^(-[Cc]|--(git-dir|work-tree|namespace|config-env))$/;

function afterOwnWords(args: string[], { verb, valued, operands = 0, folder, inert }: Wrapper): Inner | undefined {
  if (verb && !verb.test(args[0] ?? '')) return undefined;
  let at = verb ? 1 : 0;
  let runsIn: string | undefined;
  for (let operandsLeft = operands; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (inert?.test(arg)) return undefined;
    if (folder?.test(arg)) runsIn = args[at + 1];
    if (valued?.test(arg)) at++;
    else if (!/^(-|[A-Za-z_]\w*=)/.test(arg) && operandsLeft-- <= 0) break;
  }
  return at < args.length ? { own: args.slice(0, at), words: args.slice(at), folder: runsIn } : undefined;
}

export function innerCommand(program: string, args: string[]): Inner | undefined {
  const wrapper = WRAPPERS.get(program);
  return wrapper && afterOwnWords(args, wrapper);
}

/** git's own options come before its subcommand, much as a wrapper's do. */
export function gitSubcommand(args: string[]): Inner | undefined {
  return afterOwnWords(args, { valued: GIT_VALUED, folder: /^-C$/ });
}

/** Parts the words of `find` from the commands that it runs, in which `{}` is something under where it starts. */
export function splitFind(args: string[]): { own: string[]; commands: string[][] } {
  const found = `${args[0]?.startsWith('-') ? '.' : args[0]}/${UNKNOWN}`;
  const own: string[] = [];
  const commands: string[][] = [];
  let command: string[] | undefined;
  for (const arg of args) {
    if (command && (arg === ';' || arg === '+')) command = undefined;
    else if (command) command.push(arg === '{}' ? found : arg);
    else if (FIND_RUNS.test(arg)) {
      command = [];
      commands.push(command);
    } else own.push(arg);
  }
  return { own, commands };
}
