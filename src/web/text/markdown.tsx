import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plain, visible } from '../../protocol/text.ts';
import { marked } from './exact.tsx';
import type * as Lexer from './lexer.ts';
import { drawTokens } from './tokens.tsx';

/** Past this, parsing could hold up the page. */
const MOST_PARSED_CHARS = 60_000;
const SYNTAX = /[\s*_`~#>|:+=\\-]/g;

const lexer = signal<typeof Lexer | undefined>(undefined);
let requested = false;

function loadLexer(): void {
  if (requested) return;
  requested = true;
  import('./lexer.ts').then(
    (loaded) => {
      lexer.value = loaded;
    },
    () => {
      requested = false;
    },
  );
}

/** Whether all of the source but its syntax is in what is shown, in order. */
function showsAll(shown: string, source: string): boolean {
  let position = 0;
  for (const character of source.replace(SYNTAX, '')) {
    position = shown.indexOf(character, position) + 1;
    if (position === 0) return false;
  }
  return true;
}

function format(source: string, exact: boolean, parser: typeof Lexer | undefined): ComponentChildren {
  try {
    return parser && source.length <= MOST_PARSED_CHARS ? drawTokens(parser.lex(source), exact) : undefined;
  } catch {
    // Nested too deeply to parse.
    return undefined;
  }
}

/**
 * An agent's Markdown, as nodes and never as HTML. What cannot be formatted shows as written. So does `exact` text,
 * which a person is asked to approve, if formatting would leave any of it out.
 */
export function Markdown({ text, exact = false }: { text: string; exact?: boolean }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const [lossySource, setLossySource] = useState<string>();
  const parser = lexer.value;
  const source = useMemo(() => (exact ? visible(text) : plain(text)), [text, exact]);
  const formatted = useMemo(() => format(source, exact, parser), [source, exact, parser]);
  useLayoutEffect(() => {
    loadLexer();
    if (exact && formatted && !showsAll(element.current?.textContent ?? '', source)) setLossySource(source);
  }, [source, exact, formatted]);
  return (
    <div ref={element} class="markdown">
      {formatted && lossySource !== source ? formatted : <p class="as-written">{exact ? marked(source) : source}</p>}
    </div>
  );
}
