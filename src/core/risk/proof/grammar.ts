// The only shell syntax that Tier A accepts: words that bash and zsh both take literally, joined by pipes.
// It shares nothing with the full parser, so a command has to pass two independent readings.
import { visible } from '../../../protocol/text.ts';
import { bounds } from '../bounds.ts';
import { doubt } from './doubt.ts';

export interface Word {
  text: string;
  isGlob: boolean;
}

const BARE = /[\p{L}\p{N}_./,:@%+=~*-]+/uy;
const SINGLE_QUOTED = /'([^']*)'/y;
/** A `$` is literal only when escaped, or just before the closing quote. */
const DOUBLE_QUOTED = /"((?:[^"\\$`!]|\\[^!]|\$(?="))*)"/y;
const SEPARATOR = /[ \t]+|\|(?![|&])/y;
/** `~` is a home folder at the start of a word or of a value, and to zsh `=name` is a program's path. */
const EXPANDS = /(^|[=:])[~=]/;
/** `**` recurses in zsh, and `..` after a `*` could print outside names on the way back in. */
const PLAIN_GLOB = /^(?!.*\*\*|.*\*.*\.\.)[\w./,=*-]+$/;

const OBSTACLES: [characters: string, reason: string][] = [
  [';&|', 'Runs more than one pipeline'],
  ['<>', 'Uses a redirection'],
  ['$`"', 'Uses an expansion or a substitution'],
];

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function readWord(source: string, start: number): { word: Word; end: number } {
  const word = { text: '', isGlob: false };
  let at = start;
  while (at < source.length && !matchAt(SEPARATOR, source, at)) {
    const piece = matchAt(BARE, source, at) ?? matchAt(SINGLE_QUOTED, source, at) ?? matchAt(DOUBLE_QUOTED, source, at);
    if (!piece) {
      const obstacle = OBSTACLES.find(([characters]) => characters.includes(source.charAt(at)));
      doubt(obstacle?.[1] ?? 'Uses more than plain words and pipes');
    }
    const [spelled, quoted] = piece;
    if (quoted === undefined) {
      if (EXPANDS.test(word.text.slice(-1) + spelled)) doubt('Uses an expansion or a substitution');
      word.isGlob ||= spelled.includes('*');
    }
    word.text += spelled.startsWith('"') ? quoted?.replace(/\\(["\\$`])/g, '$1') : (quoted ?? spelled);
    at += spelled.length;
  }
  if (word.isGlob && !PLAIN_GLOB.test(source.slice(start, at))) doubt('Uses a glob that is not a plain *');
  return { word, end: at };
}

/** The words of each command of one pipeline. */
export function readPipeline(script: string): Word[][] {
  if (script.length > bounds.provedChars) doubt('Too long to prove harmless');
  if (visible(script) !== script) doubt('Holds characters that do not show');
  const source = script.trim();
  if (source.includes('\n')) doubt('Has more than one line');

  let words: Word[] = [];
  const commands = [words];
  for (let at = 0; at < source.length; ) {
    const separator = matchAt(SEPARATOR, source, at)?.[0];
    if (separator === undefined) {
      const { word, end } = readWord(source, at);
      words.push(word);
      at = end;
      continue;
    }
    if (separator === '|') {
      words = [];
      commands.push(words);
    }
    at += separator.length;
  }
  return commands;
}
