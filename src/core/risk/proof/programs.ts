// Every program that can be Tier A.
import { doubt } from './doubt.ts';
import { proveFind } from './find.ts';
import { proveGit } from './git.ts';
import { type Argument, literal, NUMBER, parseOptions, pathsOf, type Syntax } from './options.ts';
import { proveReachable, type Standpoint } from './reach.ts';
import { proveGrep, proveRipgrep } from './search.ts';

type Prover = (standpoint: Standpoint, args: Argument[], isPipedInto: boolean) => void;

const COUNT = /^[+-]?\d+$/;
const ONE_CHARACTER = /^.$/;
const FIELDS = /^[\d,-]+$/;
const HEAD_OR_TAIL: Syntax = { letters: 'q', words: /^-\d+$/, valued: { '-n': COUNT, '-c': COUNT } };

/** A line number, the last line, or a regular expression with nothing in it that could move its closing slash. */
const ADDRESS = String.raw`(\d+|\$|/[\w ^$.*:(){}=<>,'"#@-]+/)`;
const PRINT = String.raw`(${ADDRESS}(,(${ADDRESS}|\+\d+))?)?p`;
const PRINTS_LINES = new RegExp(`^${PRINT}(; ?${PRINT})*;?$`);

/** A program that does no more than read or list its operands. Past `most` of them, one would be written to. */
function reader(syntax: Syntax, most = Number.POSITIVE_INFINITY): Prover {
  return (standpoint, args) => {
    const paths = pathsOf(parseOptions(args, syntax).operands);
    if (paths.length > most) doubt('Has more operands than it reads');
    for (const path of paths) proveReachable(standpoint, path);
  };
}

function proveSed(standpoint: Standpoint, args: Argument[]): void {
  const [script, ...files] = parseOptions(args, { letters: 'nE' }).operands;
  if (!script || !PRINTS_LINES.test(literal(script))) doubt('The sed script may do more than print lines');
  for (const path of pathsOf(files)) proveReachable(standpoint, path);
}

function proveDiff(standpoint: Standpoint, args: Argument[]): void {
  for (const path of pathsOf(parseOptions(args, { letters: 'ubwiq' }).operands)) {
    if (proveReachable(standpoint, path).kind !== 'file') doubt('Compares more than two files');
  }
}

/** No word names a file. */
function wordsOnly(syntax: Syntax): Prover {
  return (_, args) => parseOptions(args, syntax).operands.forEach(literal);
}

export const PROVERS = new Map<string, Prover>(
  Object.entries({
    cat: reader({ letters: 'AETbenstv' }),
    cut: reader({ letters: 's', valued: { '-d': ONE_CHARACTER, '-f': FIELDS, '-c': FIELDS } }),
    diff: proveDiff,
    du: reader({ letters: 'achks', valued: { '-d': NUMBER } }),
    echo: wordsOnly({ letters: 'n' }),
    find: proveFind,
    git: proveGit,
    grep: proveGrep,
    head: reader(HEAD_OR_TAIL),
    ls: reader({ letters: '1AFRSadhilnprst', words: /^--color=(never|auto|always)$/ }),
    nl: reader({ valued: { '-b': /^[at]$/, '-w': /^\d$/ } }),
    pwd: reader({ letters: 'LP' }, 0),
    rg: proveRipgrep,
    sed: proveSed,
    sort: reader({ letters: 'Vbfhnru', valued: { '-k': /^[\d,.nr]+$/, '-t': ONE_CHARACTER } }),
    stat: reader({}),
    tail: reader(HEAD_OR_TAIL),
    tr: wordsOnly({ letters: 'cds' }),
    uniq: reader({ letters: 'cdiu' }, 1),
    wc: reader({ letters: 'clmw' }),
  }),
);
