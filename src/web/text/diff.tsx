import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { LongList } from '../ui/long-list.tsx';
import { Exact } from './exact.tsx';
import { type DiffRow, parseDiff } from './parse-diff.ts';

const NO_FILE = '/dev/null';
const SIGNS = { added: '+', removed: '−', context: '' } as const;

/** `partial` text is only the start of the diff, so its changes are not counted. */
export function Diff({ text, partial }: { text: string; partial: boolean }): VNode {
  return useMemo(() => {
    const draw = (row: DiffRow): VNode => (row.kind === 'file' ? fileHeader(row, partial) : line(row));
    return (
      <div class="diff">
        <LongList items={parseDiff(text)} batch={64} rowHeight={20} draw={draw} />
      </div>
    );
  }, [text, partial]);
}

function fileHeader({ before, after, added, removed }: Extract<DiffRow, { kind: 'file' }>, partial: boolean): VNode {
  const [path, change] =
    before === NO_FILE
      ? [after, 'new file']
      : after === NO_FILE
        ? [before, 'deleted']
        : before === after
          ? [after]
          : [`${before} → ${after}`, 'moved'];
  return (
    <div class="diff-file">
      <strong>
        <Exact text={path} />
      </strong>
      {change && <span class="tag">{change}</span>}
      {!partial && (
        <span class="diff-counts">
          <span class="plus">+{added}</span> <span class="minus">−{removed}</span>
        </span>
      )}
    </div>
  );
}

function line(row: Exclude<DiffRow, { kind: 'file' }>): VNode {
  const numbered = row.kind === 'added' || row.kind === 'removed' || row.kind === 'context';
  return (
    <div class={`diff-line ${row.kind}`}>
      {numbered && (
        <>
          <span class="number">{row.before}</span>
          <span class="number">{row.after}</span>
          <span class="sign">{SIGNS[row.kind]}</span>
        </>
      )}
      <span class="text">
        <Exact text={row.text} />
      </span>
    </div>
  );
}
