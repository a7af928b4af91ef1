import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { limits } from '../../protocol/limits.ts';
import { plain } from '../../protocol/text.ts';
import type { Activity, SessionView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { Markdown } from '../text/markdown.tsx';
import { Icon } from '../ui/icon.tsx';

const ICONS = { tool: 'tool', notice: 'info', error: 'error' } as const;
const NEAR_END_PX = 40;

/** Asks again for the last entry held. If that has changed, the numbering has started over. */
async function catchUp({ client }: Machine, sessionId: string, held: Activity[]): Promise<Activity[]> {
  const last = held.at(-1);
  if (last) {
    const [same, ...newer] = await client.fetch({ type: 'activity', sessionId, after: last.number - 1 });
    if (JSON.stringify(same) === JSON.stringify(last)) return [...held, ...newer].slice(-limits.activityEntries);
  }
  return client.fetch({ type: 'activity', sessionId });
}

function useActivity(machine: Machine, { id, activityCount, statusSince }: SessionView): Activity[] | undefined {
  const [entries, setEntries] = useState<Activity[]>();
  const latest = useRef(Promise.resolve<Activity[]>([]));
  const caughtUp = machine.caughtUp.value;
  useEffect(() => {
    if (!caughtUp) return;
    latest.current = latest.current.then(async (held) => {
      // A lost connection is shown elsewhere, and its return brings us here again.
      const current = await catchUp(machine, id, held).catch(() => held);
      setEntries(current);
      return current;
    });
  }, [machine, id, caughtUp, activityCount, statusSince]);
  return entries;
}

/** Recent activity. It follows the newest entry unless the person has scrolled back. */
export function ActivityFeed({ machine, session }: { machine: Machine; session: SessionView }): VNode {
  const entries = useActivity(machine, session);
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    const observer = new ResizeObserver(() => following.current && element.scrollTo(0, element.scrollHeight));
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);
  const drawn = useMemo(() => entries?.map(drawEntry), [entries]);
  return (
    <section
      ref={scroller}
      class="scroller activity"
      aria-label="Activity"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      }}
    >
      <div class="column">
        {drawn}
        {entries?.length === 0 && <NoActivity session={session} isRemote={!!machine.pairing.value} />}
      </div>
    </section>
  );
}

function NoActivity({
  session: { lastMessage, origin },
  isRemote,
}: {
  session: SessionView;
  isRemote: boolean;
}): VNode {
  if (lastMessage) return <Markdown text={lastMessage} />;
  return (
    <p class="hint nothing">
      {origin === 'adapter' && !isRemote ? 'Its app reports only its state.' : 'No activity yet.'}
    </p>
  );
}

function drawEntry({ number, at, kind, text }: Activity): VNode {
  const time = new Date(at).toLocaleString();
  if (kind === 'user' || kind === 'agent') {
    return (
      <div key={number} class={`message ${kind}`} title={time}>
        <span class="unseen-text">{kind === 'user' ? 'You:' : 'Agent:'}</span>
        <Markdown text={text} />
      </div>
    );
  }
  return (
    <p key={number} class={`note step ${kind === 'error' ? 'failed' : kind}`} title={time}>
      <Icon name={ICONS[kind]} />
      <span>{plain(text)}</span>
    </p>
  );
}
