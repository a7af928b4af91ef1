import type { VNode } from 'preact';
import { useId, useRef } from 'preact/hooks';
import type { SessionView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { StatusLabel } from '../sessions/facts.tsx';
import { titleOf } from '../sessions/names.ts';
import { sessionHref } from '../shell/route.ts';
import { Markdown } from '../text/markdown.tsx';
import { Button } from '../ui/button.tsx';
import { useGuard } from '../ui/guard.ts';
import { OutcomeNote } from '../ui/outcome-note.tsx';
import type { Sender } from '../ui/sender.ts';
import { seenCommand } from './entries.ts';
import { Origin } from './origin.tsx';

/** A finished or failed turn that nobody has looked at. */
export function TurnCard({
  machine,
  session,
  sender,
}: {
  machine: Machine;
  session: SessionView;
  sender: Sender;
}): VNode {
  const card = useRef<HTMLDivElement>(null);
  const headingId = useId();
  const armed = useGuard(card);
  const online = machine.online.value;
  const open = (): void => {
    location.hash = sessionHref(machine, session.id);
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for the fields of a form
    <div ref={card} class="card turn" role="group" aria-labelledby={headingId} data-stop tabIndex={-1}>
      <div class="card-title">
        <h2 id={headingId}>{titleOf(session)}</h2>
        <StatusLabel session={session} online={online} />
      </div>
      <Origin machine={machine} session={session} />
      {session.lastMessage && (
        <div class="excerpt">
          <Markdown text={session.lastMessage} />
        </div>
      )}
      <div class="actions">
        <Button shortcut="o" disabled={!armed} onClick={open}>
          {session.can.send ? 'Reply' : 'View'}
        </Button>
        <Button
          look="quiet"
          shortcut="e"
          disabled={!armed || !machine.caughtUp.value}
          onClick={() => sender.send(seenCommand(session))}
        >
          Dismiss
        </Button>
      </div>
      <OutcomeNote outcome={sender.outcome.value} />
    </div>
  );
}
