/** One run of a program, read loosely: the scan guesses, where the proof would refuse. */
export interface Call {
  program: string;
  args: string[];
  options: [name: string, value: string | undefined][];
  operands: string[];
  /** Its standard input, as far as that is known. */
  input: string;
}

/** Makes a table from rows whose keys list several programs. */
export function byProgram<T>(rows: Record<string, T>): Map<string, T> {
  return new Map(Object.entries(rows).flatMap(([names, row]) => names.split(' ').map((name) => [name, row] as const)));
}

export const setOf = (names: string): Set<string> => new Set(names.split(' '));

/** Options whose value is prose or a pattern, and so neither a path nor a verb. */
export const PROSE_OPTION =
  /^(--(message|title|body|notes|description|subject|grep|author|format|pretty|exclude|exclude-dir|ignore|ignore-pattern|regexp|testNamePattern|jq)|-i?(name|path|regex|wholename))$/;
const COMMON_VALUED =
  /^--(context|namespace|profile|region|project|prefix|filter|workspace|cwd|env|environment|stage|target|app|output|out-?dir|out-?file|target-directory)$/;

/** Short options that take the next word. */
const VALUED = byProgram({
  git: /^(-[a-z]*m|-[bBSG])$/,
  gh: /^-[tbRqXH]$/,
  'grep egrep fgrep': /^-[efABCm]$/,
  'rg ag': /^(-[efgtTABCmMr]|--glob|--type)$/,
  sed: /^-[ef]$/,
  'awk gawk': /^-[fFv]$/,
  'cut sort': /^-[dtko]$/,
  'kubectl helm oc': /^-[nfl]$/,
  'npm pnpm yarn bun make': /^-[CFtfg]$/,
  'docker podman docker-compose': /^-[Hp]$/,
  'cp mv ln install': /^-t$/,
  curl: /^-[a-zA-Z]*[oHXduTF]$/,
  wget: /^-[a-z]*[OP]$/,
  tar: /^(-[a-zA-Z]*f|-C)$/,
  unzip: /^-d$/,
  'cc gcc g++ clang clang++ go rustc base64 pandoc': /^-o$/,
  'pytest jest vitest': /^-[kt]$/,
});

export function callOf(program: string, args: string[], input: string): Call {
  const call: Call = { program, args, options: [], operands: [], input };
  const valued = VALUED.get(program);
  let optionsEnded = false;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    const sign = arg.indexOf('=');
    if (optionsEnded || arg.length < 2 || !arg.startsWith('-')) call.operands.push(arg);
    else if (arg === '--') optionsEnded = true;
    else if (!arg.startsWith('--') && arg.length > 2 && valued?.test(arg.slice(0, 2))) {
      call.options.push([arg.slice(0, 2), arg.slice(2)]);
    } else if (sign > 0) call.options.push([arg.slice(0, sign), arg.slice(sign + 1)]);
    else if (valued?.test(arg) || PROSE_OPTION.test(arg) || COMMON_VALUED.test(arg))
      call.options.push([arg, args[++at]]);
    else call.options.push([arg, undefined]);
  }
  return call;
}

export function hasOption({ options }: Call, names: RegExp): boolean {
  return options.some(([name]) => names.test(name));
}

export function optionValues({ options }: Call, names: RegExp): string[] {
  return options.flatMap(([name, value]) => (value !== undefined && names.test(name) ? [value] : []));
}
