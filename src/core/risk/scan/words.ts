// Works out the words that a program would get, as far as the text tells.
import type { Assignment, SyntaxNode, Word, WordPart } from 'unbash';
import { bounds } from '../bounds.ts';
import { parentOf } from '../path-text.ts';
import { FETCHED, type Scan, UNKNOWN } from './scan.ts';
import { readVariable, setVariable } from './variables.ts';

/** Scans a piece of syntax, and gives what it would print. */
export type Visit = (scan: Scan, node: SyntaxNode) => string;

/** Where an unquoted expansion splits a word. */
const SPLIT = '\uE002';
/** What making one more word counts for, in characters. */
const WORD_COST = 64;

function expansionOf(scan: Scan, part: WordPart, visit: Visit): string {
  if (part.type === 'SimpleExpansion') return readVariable(scan, part.text.slice(1));
  if (part.type === 'ParameterExpansion') {
    const { operation, parameter, prefix, index } = part;
    const value = readVariable(scan, parameter);
    if (operation?.type === 'Default' && !index) {
      const fallback = scan.nested(() => textOf(scan, operation.operand, visit));
      return value === UNKNOWN ? fallback || UNKNOWN : value;
    }
    if (!operation && !prefix && !index) return value;
  }
  const output = scan.nested(() => scan.apart(() => visit(scan, part)));
  if (part.type === 'CommandExpansion') return output;
  return output.includes(FETCHED) ? FETCHED : UNKNOWN;
}

function partText(scan: Scan, part: WordPart, visit: Visit, isQuoted: boolean): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return partsText(scan, part.parts, visit);
    case 'Glob':
    case 'BraceExpansion':
    case 'ExtendedGlob':
      if (part.parts) scan.nested(() => visit(scan, part));
      return part.text;
    default: {
      const text = expansionOf(scan, part, visit);
      scan.spend('expandedChars', text.length);
      return isQuoted ? text : text.replace(/\s+/g, SPLIT);
    }
  }
}

export function partsText(scan: Scan, parts: readonly WordPart[], visit: Visit): string {
  return parts.map((part) => partText(scan, part, visit, true)).join('');
}

function withTilde(scan: Scan, word: Word, text: string): string {
  if (!word.text.startsWith('~')) return text;
  const { home } = scan.site;
  return text.replace(/^~([\w.-]*)(?=\/|$)/, (_, user: string) => (user ? `${parentOf(home)}/${user}` : home));
}

/** A word where the shell does not split: a value, or the target of a redirection. */
export function textOf(scan: Scan, word: Word, visit: Visit): string {
  return withTilde(scan, word, word.parts ? partsText(scan, word.parts, visit) : word.value);
}

function withBraces(texts: string[], braces: string): string[] {
  const choices = braces.slice(1, -1).replace(/['"]/g, '').split(',');
  const endings = texts.length * choices.length > bounds.braceWords ? [UNKNOWN] : choices;
  return texts.flatMap((start) => endings.map((ending) => start + ending));
}

export function wordsOf(scan: Scan, word: Word, visit: Visit): string[] {
  if (!word.parts) return [withTilde(scan, word, word.value)];
  let texts = [''];
  for (const part of word.parts) {
    const text = partText(scan, part, visit, false);
    texts = part.type === 'BraceExpansion' ? withBraces(texts, text) : texts.map((start) => start + text);
    if (texts.length > 1) scan.spend('expandedChars', texts.length * WORD_COST);
  }
  const words: string[] = [];
  for (const text of texts) {
    if (texts.length > 1) scan.spend('expandedChars', text.length);
    const expanded = withTilde(scan, word, text);
    if (!expanded.includes(SPLIT)) words.push(expanded);
    else for (const piece of expanded.split(SPLIT)) if (piece) words.push(piece);
  }
  return words;
}

export function scanAssignment(scan: Scan, { name, value, index, append }: Assignment, visit: Visit): void {
  if (index) textOf(scan, index, visit);
  const text = (value.type === 'Word' ? [value] : value.elements).map((word) => textOf(scan, word, visit)).join(' ');
  setVariable(scan, name, append ? UNKNOWN + text : text);
}
