import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { head, messageOf } from '../../protocol/text.ts';
import type { RequestView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { Diff } from '../text/diff.tsx';
import { Exact } from '../text/exact.tsx';
import { Markdown } from '../text/markdown.tsx';
import { Button } from '../ui/button.tsx';
import { Note } from '../ui/outcome-note.tsx';

/** Up to this many lines show at once. Anything longer is folded, and cannot be allowed until it is opened. */
const MOST_UNFOLDED_LINES = 60;
const FOLDED = { lines: 14, chars: 1200 };

interface DetailState {
  text: string;
  /** Whether `text` is all that there is. */
  isWhole: boolean;
  isLoading: boolean;
  error?: string;
  open(): Promise<void>;
}

const lineCount = (text: string): number => text.replace(/\n$/, '').split('\n').length;
const counted = (count: number, noun: string): string => `${count.toLocaleString('en')} ${noun}`;

export function useDetail(machine: Machine, request: RequestView): DetailState {
  const { detail, detailLength } = request;
  const [fetched, setFetched] = useState<{ text?: string; isLoading?: boolean; error?: string }>({});
  const isShort = detail.length === detailLength && lineCount(detail) <= MOST_UNFOLDED_LINES;
  const whole = isShort ? detail : fetched.text;
  return {
    text: whole ?? head(detail.split('\n', FOLDED.lines).join('\n'), FOLDED.chars),
    isWhole: whole !== undefined,
    isLoading: fetched.isLoading ?? false,
    error: fetched.error,
    open: async () => {
      setFetched({ isLoading: true });
      try {
        setFetched({ text: await machine.client.wholeDetail(request) });
      } catch (error) {
        setFetched({ error: messageOf(error) });
      }
    },
  };
}

/** What the agent asks to do. Lines wrap, so that nothing lies out of sight to the right. */
export function Detail({
  request,
  detail,
  locked,
}: {
  request: RequestView;
  detail: DetailState;
  locked: boolean;
}): VNode {
  const { kind, detailLength, can } = request;
  const { text, isWhole } = detail;
  const lines = useMemo(() => lineCount(text), [text]);
  if (kind === 'unknown') return <p class="hint">{request.preview}</p>;
  // Only a diff gets a window of its own. The end of a command is where a surprise would be put.
  const scrolls = kind === 'edit' && lines > MOST_UNFOLDED_LINES;
  return (
    <div class={`detail ${kind}`}>
      {scrolls ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        // biome-ignore lint/a11y/useSemanticElements: a fieldset is for the fields of a form
        <div class="scroller" role="group" aria-label="The whole diff" tabIndex={0}>
          <Diff text={text} partial={false} />
        </div>
      ) : (
        <Content kind={kind} text={text} partial={!isWhole} />
      )}
      {scrolls && <p class="fold hint">{counted(lines, 'lines')} in all. Scroll the diff to read them.</p>}
      {!isWhole && (
        <div class="fold">
          <Button shortcut="v" disabled={locked || detail.isLoading} onClick={detail.open}>
            {detail.isLoading ? 'Loading…' : 'Show all'}
          </Button>
          <span class="hint">
            {counted(detailLength - text.length, 'more characters')}.{can.allow && ' Show them before you allow this.'}
          </span>
          <Note text={detail.error} alert />
        </div>
      )}
    </div>
  );
}

function Content({ kind, text, partial }: { kind: RequestView['kind']; text: string; partial: boolean }): VNode {
  return useMemo(() => {
    if (kind === 'edit') return <Diff text={text} partial={partial} />;
    if (kind === 'plan') return <Markdown text={text} exact />;
    return (
      <pre>
        <Exact text={text} />
      </pre>
    );
  }, [kind, text, partial]);
}
