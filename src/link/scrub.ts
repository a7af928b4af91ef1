// All text for a gateway passes through here, and leaves with no absolute path and no secret that can be recognised.
import { readdirSync } from 'node:fs';
import { clip, plain } from '../protocol/text.ts';

const MASK = '•••';
/** Besides this machine's own. Text such as `/api/users` or `sed '/x/d'` is no path, and must stay readable. */
const USUAL_TOP_FOLDERS =
  'Applications Library System Users Volumes bin dev etc home media mnt opt private proc root srv tmp usr var'.split(
    ' ',
  );

// A mask must not hide a second command, so a value has no white space and nothing that a shell acts on.
const VALUE = String.raw`[^\s'"\x60$;&|<>(){}\\,]`;
const SECRET_NAME =
  '(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|auth)[_-]?key|_key|_pass)';
/** After a space, a plain word may be a file or a program, so it takes a digit to make it look like a secret. */
const SPACED_VALUE = `(?=${VALUE}{0,200}\\d)(?![-/.~])${VALUE}{6,}`;

/** The first group is kept. */
const SECRETS = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)(?:(?:\s|\\n){1,4}[\w+/=]{16,})+(?:(?:\s|\\n){1,4}[\w+/]{0,15}={1,2})?/g,
  /()\b(?:[sr]k[-_][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|npm_\w{30,}|hf_\w{30,})/g,
  /()\b(?:A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,})/g,
  new RegExp(`(://[^\\s:/@]{0,100}:)(?:(?![@/?#])${VALUE}){1,200}(?=@)`, 'g'),
  new RegExp(`((?:^|\\s)(?:-u|--user)[ =]['"]?[\\w.@-]{1,100}:)(?!\\d+\\b)${VALUE}+`, 'g'),
  new RegExp(
    `(\\bauthorization['"]?: ?['"]?(?:(?:bearer|basic|token) )?|\\bbearer (?=${SPACED_VALUE}))${VALUE}{8,}`,
    'gi',
  ),
  new RegExp(`(${SECRET_NAME}\\w{0,30}(?:=\\\\?['"]?|\\\\?['"]? ?[:=] ?\\\\?['"]))${VALUE}{3,}`, 'gi'),
  new RegExp(`(${SECRET_NAME}\\w{0,30}(?:: | = )|--[\\w-]{0,30}${SECRET_NAME} ['"]?)${SPACED_VALUE}`, 'gi'),
];

/** Only the mask of a private key covers white space, and so could cover commands. */
export function masksLines(scrubbed: string): boolean {
  return scrubbed.includes(`PRIVATE KEY-----${MASK}`);
}

/** Where an absolute path can begin. */
const PATH_STARTS = [
  // Not inside a word, a relative path or a glob, nor at an address's host.
  String.raw`(?<![\w.~…/)}\]*-])(?!(?<=\w:)//)`,
  // But after `-I`, `${NAME:-`, an ellipsis or an escape.
  String.raw`(?<=file:|\\[nt]|(?:^|\s)-[A-Za-z]|:-|\.{3}|\x1b\[[\d;]{0,20}m)`,
  // And inside Markdown's emphasis.
  String.raw`(?<=(?:^|[\s(])(?:\*{1,2}|_{1,2}))(?=[^\s*]{0,500}[^\s*/][*_]{1,2}(?![\w/*]|\.\w))`,
];
// The slash is looked for first, as the rest is slow.
const PATH_START = `(?=/)(?:${PATH_STARTS.join('|')})`;
const PATH_END = String.raw`(?![\w-]|\.\w)`;

function escaped(text: string): string {
  return text.replace(/[^\w/]/g, (character) =>
    character === ' ' ? String.raw`(?:\\? |%20)` : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export class Scrubber {
  readonly #home: RegExp;
  readonly #elsewhere: RegExp;

  constructor(homes: string[]) {
    const top = [...new Set([...USUAL_TOP_FOLDERS, ...readdirSync('/')])].map(escaped).join('|');
    this.#home = new RegExp(`${PATH_START}/*(?:${homes.map(escaped).join('|')})${PATH_END}`, 'g');
    this.#elsewhere = new RegExp(
      String.raw`${PATH_START}/{1,4}(?:\.{1,2}/){0,9}(?:${top})${PATH_END}[^\s'"\x60$;&|<>(){}:,=]*`,
      'g',
    );
  }

  /** Paths in `cwd` become relative, those in the home folder begin with ~, and of any other only the end is left. */
  whole(text: string, cwd?: string): string {
    const here =
      cwd && cwd !== '/' ? text.replace(new RegExp(`${PATH_START}${escaped(cwd)}${PATH_END}`, 'g'), '.') : text;
    const pathless = here
      .replace(this.#home, '~')
      .replace(this.#elsewhere, (path) => `…/${path.replace(/\/+$/, '').split('/').at(-1)}`);
    return SECRETS.reduce((result, secret) => result.replace(secret, `$1${MASK}`), pathless);
  }

  /** Prose, cut to length. It is scrubbed first, since half a secret would not be recognised. */
  prose(text: string, length: number, cwd?: string): string {
    return clip(this.whole(plain(text.slice(0, length * 8)).replace(/\p{Cs}/gu, ''), cwd).trim(), length);
  }
}
