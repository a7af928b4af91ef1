import { oneLine } from '../protocol/text.ts';
import { type Style, styled } from './output.ts';

export type Cell = string | [text: string, style: Style | undefined];

const WIDEST_COLUMN = 48;
const WIDEST_LAST_COLUMN = 2000;

/** Aligned columns, one line a row. On a terminal the last column takes what width is left. */
export function table(header: string[], rows: Cell[][]): string {
  const cells = [header.map((name): Cell => [name, 'dim']), ...rows].map((row) =>
    row.map((cell, column) => {
      const [text, style] = typeof cell === 'string' ? [cell, undefined] : cell;
      return { text: column === header.length - 1 ? text : oneLine(text, WIDEST_COLUMN), style };
    }),
  );
  const widths = header
    .slice(0, -1)
    .map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]?.text.length ?? 0), 0) + 2);
  const used = widths.reduce((sum, width) => sum + width, 0);
  const rest = process.stdout.isTTY ? Math.max(process.stdout.columns - used - 1, 20) : WIDEST_LAST_COLUMN;
  const line = (row: (typeof cells)[number]): string =>
    row
      .map(({ text, style }, column) => {
        const width = widths[column];
        return styled(style, width === undefined ? oneLine(text, rest) : text.padEnd(width));
      })
      .join('')
      .trimEnd();
  return cells.map(line).join('\n');
}
