import { doubt } from './doubt.ts';
import {
  ANY,
  type Argument,
  hasFlag,
  literal,
  NUMBER,
  type Parsed,
  parseOptions,
  pathsOf,
  type Syntax,
  valuesOf,
} from './options.ts';
import { proveReachable, type Standpoint } from './reach.ts';
import { ripgrepFilter } from './ripgrep-filter.ts';
import { type Filter, proveSearchable } from './tree.ts';

const SHARED_VALUES = { '-e': ANY, '--regexp': ANY, '-A': NUMBER, '-B': NUMBER, '-C': NUMBER, '-m': NUMBER };

const GREP: Syntax = {
  letters: 'EFGHILPRabchilnoqrsvwx',
  words:
    /^--(recursive|line-number|ignore-case|count|files-with-matches|invert-match|word-regexp|fixed-strings|extended-regexp|only-matching|colou?r=(never|auto|always))$/,
  valued: { ...SHARED_VALUES, '--include': ANY, '--exclude': ANY, '--exclude-dir': ANY },
};

const RIPGREP: Syntax = {
  letters: 'FHINPSUcilnoqsvwx',
  words:
    /^--(files|hidden|line-number|no-line-number|ignore-case|smart-case|case-sensitive|count|count-matches|files-with-matches|files-without-match|invert-match|word-regexp|fixed-strings|only-matching|multiline|heading|no-heading|with-filename|no-filename|no-messages|column|vimgrep|json|stats|trim)$/,
  valued: {
    ...SHARED_VALUES,
    '-g': ANY,
    '--glob': ANY,
    '-t': /^\w+$/,
    '--type': /^\w+$/,
    '-T': /^\w+$/,
    '-M': NUMBER,
    '--max-columns': NUMBER,
    '--max-count': NUMBER,
    '--max-depth': NUMBER,
    '--context': NUMBER,
    '--color': /^(never|auto|always)$/,
    '--sort': /^(path|modified)$/,
  },
  flagsAfterOperands: true,
};

/** The operands, less the pattern if that is among them. */
function searchedPaths(parsed: Parsed): string[] {
  if (hasFlag(parsed, '-e', '--regexp', '--files')) return pathsOf(parsed.operands);
  const [pattern, ...paths] = parsed.operands;
  literal(pattern ?? doubt('Searches for nothing'));
  return pathsOf(paths);
}

/** GNU and BSD agree only on `--include=*.ext` with no `--exclude`, and on a plain name for `--exclude-dir`. */
function grepFilter(parsed: Parsed): Filter {
  const included = valuesOf(parsed, '--include');
  const narrows =
    included.length > 0 && !hasFlag(parsed, '--exclude') && included.every((glob) => /^\*\.\w+$/.test(glob));
  const excluded = valuesOf(parsed, '--exclude-dir').filter((name) => /^[\w.-]+$/.test(name));
  return {
    skips: ({ name, kind }) =>
      kind === 'folder'
        ? excluded.includes(name)
        : kind === 'file' && narrows && !included.some((glob) => name.endsWith(glob.slice(1))),
  };
}

export function proveGrep(standpoint: Standpoint, args: Argument[]): void {
  // With this set, grep takes a flag after the pattern for a file.
  const flagsAfterOperands = standpoint.site.disk.variable('POSIXLY_CORRECT') === undefined;
  if (standpoint.site.disk.variable('GREP_OPTIONS')) doubt('GREP_OPTIONS may add flags');
  const parsed = parseOptions(args, { ...GREP, flagsAfterOperands });
  const paths = searchedPaths(parsed);
  if (hasFlag(parsed, '-r', '-R', '--recursive')) {
    for (const path of paths.length > 0 ? paths : ['.']) proveSearchable(standpoint, path, () => grepFilter(parsed));
  } else for (const path of paths) proveReachable(standpoint, path);
}

export function proveRipgrep(standpoint: Standpoint, args: Argument[], isPipedInto: boolean): void {
  if (standpoint.site.disk.variable('RIPGREP_CONFIG_PATH')) doubt("ripgrep's config file may add flags");
  const parsed = parseOptions(args, RIPGREP);
  const paths = searchedPaths(parsed);
  if (paths.length === 0 && !isPipedInto) paths.push('.');
  const flags = {
    searchesHidden: hasFlag(parsed, '--hidden'),
    selectsTypes: hasFlag(parsed, '-t', '--type'),
    globs: valuesOf(parsed, '-g', '--glob'),
  };
  for (const path of paths) {
    if (hasFlag(parsed, '--files')) proveReachable(standpoint, path);
    else proveSearchable(standpoint, path, (folder) => ripgrepFilter(standpoint, flags, folder));
  }
}
