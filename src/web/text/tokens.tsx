import type { MarkedToken, Token, Tokens } from 'marked';
import { type ComponentChildren, h, type VNode } from 'preact';
import { plain, visible } from '../../protocol/text.ts';
import { marked } from './exact.tsx';

/** Deeper or wider than these, text would be squeezed out of sight. */
const MOST_DEPTH = 8;
const MOST_COLUMNS = 8;

function webAddress(href: string): URL | undefined {
  try {
    const url = new URL(href);
    return url.protocol === 'https:' || url.protocol === 'http:' ? url : undefined;
  } catch {
    return undefined;
  }
}

/** Turns Markdown's tokens into nodes. In `exact` text, links are written out whole. */
export function drawTokens(tokens: Token[], exact: boolean, depth = 0): ComponentChildren {
  // The lexer decodes entities in places, and one may stand for a hidden character.
  const text = (words: string): ComponentChildren => (exact ? marked(visible(words)) : plain(words));
  const inner = (children: Token[]): ComponentChildren => drawTokens(children, exact, depth + 1);
  const asWritten = ({ raw }: Token): VNode => <p class="as-written">{text(raw.trimEnd())}</p>;

  const link = (token: Tokens.Link): ComponentChildren => {
    const url = webAddress(token.href);
    if (!url) return text(token.raw);
    const showsTarget = [token.text, `${token.text}/`].includes(url.href) || (exact && token.href === url.href);
    return (
      <>
        <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
          {exact ? text(token.raw) : inner(token.tokens)}
        </a>
        {(!showsTarget || url.username) && <span class="link-host"> ({url.host})</span>}
      </>
    );
  };

  // The markers are text, so that a list keeps the numbers that it was written with.
  const item = ({ raw, tokens: children }: Tokens.ListItem): VNode => (
    <li>
      <span class="marker">{/^\s*(\d+[.)])/.exec(raw)?.[1] ?? '•'}</span>
      <div>{inner(children)}</div>
    </li>
  );

  const row = (cells: Tokens.TableCell[]): VNode => (
    <tr>{cells.map((cell) => h(cell.header ? 'th' : 'td', { class: cell.align }, inner(cell.tokens)))}</tr>
  );

  const draw = (token: MarkedToken): ComponentChildren => {
    switch (token.type) {
      case 'space':
        return null;
      case 'br':
      case 'hr':
        return h(token.type, null);
      case 'paragraph':
        return <p>{inner(token.tokens)}</p>;
      // Not a heading element: an agent's outline is no part of the page's.
      case 'heading':
        return <p class={`heading level-${token.depth}`}>{inner(token.tokens)}</p>;
      case 'strong':
      case 'em':
      case 'del':
      case 'blockquote':
        return h(token.type, null, inner(token.tokens));
      case 'codespan':
        return <code>{text(token.text)}</code>;
      case 'code':
        return (
          <pre>
            {token.lang && <span class="language">{text(token.lang)}</span>}
            <code>{text(token.text)}</code>
          </pre>
        );
      case 'list':
        return h(token.ordered ? 'ol' : 'ul', null, token.items.map(item));
      case 'table':
        if (token.header.length > MOST_COLUMNS) return asWritten(token);
        return (
          <table>
            <thead>{row(token.header)}</thead>
            <tbody>{token.rows.map(row)}</tbody>
          </table>
        );
      case 'link':
        return link(token);
      case 'escape':
        return text(exact ? token.raw : token.text);
      case 'text':
        return token.tokens ? inner(token.tokens) : text(token.raw);
      case 'def':
        return exact ? asWritten(token) : null;
      case 'html':
        return token.block ? asWritten(token) : text(token.raw);
      default:
        return text(token.raw);
    }
  };

  return tokens.map((token) => (depth > MOST_DEPTH ? text(token.raw) : draw(token as MarkedToken)));
}
