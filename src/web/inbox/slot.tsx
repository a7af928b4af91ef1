import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { select } from '../shell/keyboard.ts';
import { route } from '../shell/route.ts';
import { Note, OutcomeNote } from '../ui/outcome-note.tsx';
import { type Sender, useSender } from '../ui/sender.ts';
import { type Entry, soughtKey, soughtRequestId } from './entries.ts';
import { RequestCard } from './request-card.tsx';
import { TurnCard } from './turn-card.tsx';

interface SlotProps extends Pick<Entry, 'machine' | 'session' | 'request'> {
  entryKey: string;
  gone: boolean;
}

/** One place in the list: a card, and once that has gone, a placeholder of its height. */
export function Slot({ entryKey, machine, session, request, gone }: SlotProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  const left = useRef<{ height: number; hadFocus: boolean } | undefined>(undefined);
  const sender = useSender(machine, ({ requestId }) => !!request && requestId === request.id);
  sender.isShown = !gone;
  // Measured here, as the card is still on the page until this render lands.
  left.current = gone
    ? (left.current ?? {
        height: element.current?.getBoundingClientRect().height ?? 0,
        hadFocus: element.current?.contains(document.activeElement) ?? false,
      })
    : undefined;

  const content = (): HTMLElement | null | undefined => element.current?.querySelector<HTMLElement>('[data-stop]');
  useLayoutEffect(() => {
    if (left.current?.hadFocus) content()?.focus({ preventScroll: true });
  }, [gone]);
  const isSought =
    route.value.screen === 'inbox' ? soughtKey.value === entryKey : !!request && soughtRequestId.value === request.id;
  useEffect(() => {
    const card = isSought && content();
    if (!card) return;
    select(card);
    soughtKey.value = soughtRequestId.value = undefined;
  });

  return (
    <div ref={element}>
      {left.current ? (
        <div class="placeholder" data-stop tabIndex={-1} style={{ height: `${left.current.height}px` }}>
          <Farewell sender={sender} wasRequest={request !== undefined} />
        </div>
      ) : request ? (
        <RequestCard machine={machine} session={session} request={request} sender={sender} />
      ) : (
        <TurnCard machine={machine} session={session} sender={sender} />
      )}
    </div>
  );
}

function Farewell({ sender, wasRequest }: { sender: Sender; wasRequest: boolean }): VNode {
  const outcome = sender.outcome.value;
  if (sender.pending.value) return <Note text="Sending…" />;
  if (outcome?.status === 'done') return <OutcomeNote outcome={outcome} />;
  return <Note text={wasRequest ? 'No longer waiting.' : 'No longer new.'} />;
}
