// A module of its own, so that the parser is a chunk that loads only when there is Markdown to show.
import { Lexer, type MarkedToken } from 'marked';

export function lex(source: string): MarkedToken[] {
  return Lexer.lex(source, { gfm: true, breaks: true }) as MarkedToken[];
}
