import type { Listed } from '../../ports.ts';
import { isWithin, joined } from '../path-text.ts';
import { isSecret } from '../sensitive.ts';
import { doubt } from './doubt.ts';
import { ANY, type Argument, literal, NUMBER, type Parsed, parseOptions, pathsOf, type Syntax } from './options.ts';
import { proveReachable, type Standpoint } from './reach.ts';
import { proveNoSubmodules, proveRepository } from './repository.ts';

const SUMMARY = /^--(stat|shortstat|numstat|name-only|name-status)$/;
const PATCH = /^(-p|--patch|-U\d+|--unified=\d+)$/;
/** `%G` runs gpg and `%(` can run `git describe`. */
const FORMAT = /^--(pretty|format)=(?!.*%[-+ ]?[G(])/;
const DIFF_WORDS = /^(-w|--(no-color|color=(never|always)|no-ext-diff|no-textconv|summary|cached|staged))$/;
const LOG_WORDS =
  /^(-\d+|-i|--(oneline|graph|all|decorate|no-decorate|reverse|merges|no-merges|first-parent|abbrev-commit|date=[a-z-]+))$/;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));
const LOG: Syntax = {
  words: anyOf(DIFF_WORDS, PATCH, SUMMARY, LOG_WORDS, FORMAT),
  valued: { '-n': NUMBER, '--max-count': NUMBER, '--since': ANY, '--until': ANY, '--author': ANY, '--grep': ANY },
};

const SUBCOMMANDS = new Map<string, Syntax>([
  [
    'status',
    { letters: 'sb', words: /^(-u(no|all|normal)?|--(short|branch|porcelain(=v[12])?|untracked-files=\w+))$/ },
  ],
  ['diff', { words: anyOf(DIFF_WORDS, PATCH, SUMMARY) }],
  ['log', LOG],
  ['show', LOG],
  ['branch', { letters: 'arv', words: /^--(all|remotes|list|show-current)$/ }],
  ['ls-files', { letters: 'cmod', words: /^--(cached|modified|others|deleted|exclude-standard)$/ }],
  ['rev-parse', { words: /^--(abbrev-ref|short|show-toplevel|is-inside-work-tree|verify)$/ }],
]);

/** No colon, which would name a file in history. */
const REVISION = /^\w[\w./~^-]*$/;
/** Any other name may be that of a file's content rather than a commit. */
const FROM_HEAD = /^HEAD([~^]\d*)*(\.{2,3}HEAD([~^]\d*)*)?$/;
/** git reads `HEAD^!` as a revision even where a file has that name. */
const MAY_BE_REVISION = /[:^]/;
const PATHSPEC_GLOB = /[*?[\\]/;
const FROM_HISTORY = 'Could print a secret from history';

/** Without `--`, git takes a name for a path if it exists, and refuses one that is also a revision. */
function sortOperands({ site, cwd }: Standpoint, parsed: Parsed): { revisions: string[]; paths: string[] } {
  const isPath = (operand: Argument, at: number): boolean =>
    parsed.beforeDashes === undefined
      ? operand.matches !== undefined || site.resolve(operand.text, cwd).kind !== 'missing'
      : at >= parsed.beforeDashes;
  return {
    revisions: parsed.operands.filter((operand, at) => !isPath(operand, at)).map(literal),
    paths: pathsOf(parsed.operands.filter(isPath)),
  };
}

/** Proves that a patch of these paths shows no secret. What history holds is not known, and what is tracked now is. */
function provePatch(standpoint: Standpoint, paths: string[], tracked: Listed[] | undefined): void {
  const { site, root, cwd } = standpoint;
  // Given a path that is spelled as outside the tree, git compares what is on disk, tracked or not.
  if (paths.some((path) => path.split('/').includes('..') || !isWithin(joined(cwd, path), root))) {
    doubt('Could compare files that git does not track');
  }
  const isOneFile = (path: string): boolean => !PATHSPEC_GLOB.test(path) && site.resolve(path, cwd).kind === 'file';
  if (paths.length > 0 && paths.every(isOneFile)) return;
  const secret = (tracked ?? doubt(FROM_HISTORY)).find(({ name }) => isSecret(site, joined(root, name)));
  if (secret) doubt(`Could print ${secret.name}, which git tracks`);
}

export function proveGit(standpoint: Standpoint, args: Argument[]): void {
  const [first, ...rest] = args[0]?.text === '--no-pager' ? args.slice(1) : args;
  const subcommand = first ? literal(first) : '';
  const syntax = SUBCOMMANDS.get(subcommand) ?? doubt(`git ${subcommand.split('=')[0]} is not known to only read`);
  const parsed = parseOptions(rest, { ...syntax, flagsAfterOperands: true });
  if (subcommand === 'branch' && parsed.operands.length > 0) doubt('git branch with a name may change branches');

  const { revisions, paths } = sortOperands(standpoint, parsed);
  if (!revisions.every((name) => REVISION.test(name)) || paths.some((path) => MAY_BE_REVISION.test(path))) {
    doubt('Names more than plain revisions and paths');
  }
  for (const path of [...paths, ...revisions]) proveReachable(standpoint, path);
  const gitFolder = proveRepository(standpoint);
  const tracked = ['status', 'diff', 'ls-files'].includes(subcommand) ? proveNoSubmodules(standpoint, gitFolder) : [];

  const has = (flags: RegExp): boolean => parsed.flags.some(([flag]) => flags.test(flag));
  const printsPatch = has(PATCH) || (['diff', 'show'].includes(subcommand) && !has(SUMMARY));
  const mayPrintObject = subcommand === 'show' || (subcommand === 'diff' && printsPatch);
  if (mayPrintObject && !revisions.every((name) => FROM_HEAD.test(name))) doubt(FROM_HISTORY);
  const readsHistory = subcommand !== 'diff' || revisions.length > 0 || has(/^--(cached|staged)$/);
  if (printsPatch) provePatch(standpoint, paths, readsHistory ? undefined : tracked);
}
