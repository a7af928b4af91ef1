import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Answer } from '../../protocol/app.ts';
import { limits } from '../../protocol/limits.ts';
import type { RequestView } from '../../protocol/views.ts';
import { Exact } from '../text/exact.tsx';
import { Button } from '../ui/button.tsx';

export interface Answering {
  request: RequestView;
  /** No answer can be given at this moment. */
  locked: boolean;
  answer(answer: Answer): void;
}

interface DecisionProps extends Answering {
  /** Whether agreeing is possible yet: all of the request is on show, or every question has its answer. */
  ready: boolean;
  /** The answer to its questions. Without it, agreeing means Allow. */
  choices?: string[][];
}

export function Decision({ ready, choices, ...answering }: DecisionProps): VNode | null {
  const { request, locked, answer } = answering;
  const { can, tier } = request;
  const [isWriting, setWriting] = useState(false);
  if (!can.allow && !can.deny) return null;
  if (isWriting) return <DenialNote {...answering} cancel={() => setWriting(false)} />;
  const cannotAgree = locked || !ready;
  return (
    <div class="actions">
      {can.allow && (
        <Button
          look={tier === 'C' ? 'danger' : 'primary'}
          shortcut="a"
          grave={tier === 'C'}
          disabled={cannotAgree}
          onClick={() => answer(choices ? { decision: 'answer', choices } : { decision: 'allow' })}
        >
          {choices ? 'Answer' : 'Allow'}
        </Button>
      )}
      {can.deny && (
        <Button shortcut="d" disabled={locked} onClick={() => answer({ decision: 'deny' })}>
          Deny
        </Button>
      )}
      {can.deny && can.note && (
        <Button look="quiet" shortcut="n" disabled={locked} onClick={() => setWriting(true)}>
          Deny with a note
        </Button>
      )}
      {can.allow && can.allowForSession && !choices && (
        <span class="grant">
          <span class="hint">
            Covers <Exact text={can.allowForSession} />
          </span>
          <Button shortcut="s" grave disabled={cannotAgree} onClick={() => answer({ decision: 'allow_session' })}>
            Allow for session
          </Button>
        </span>
      )}
    </div>
  );
}

/** Takes the place of the other answers, so that a note meant as a refusal can never be sent with Allow. */
function DenialNote({ locked, answer, cancel }: Answering & { cancel(): void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const leave = (): void => {
    field.current?.closest<HTMLElement>('[data-stop]')?.focus();
    cancel();
  };
  return (
    <form
      class="actions"
      onSubmit={(event) => {
        event.preventDefault();
        answer({ decision: 'deny', note: field.current?.value.trim() || undefined });
      }}
    >
      <input
        ref={field}
        type="text"
        aria-label="Note for the agent"
        placeholder="What should it do instead?"
        maxLength={limits.noteChars}
        enterKeyHint="send"
        onKeyDown={(event) => {
          if (event.key !== 'Escape') return;
          event.preventDefault();
          leave();
        }}
      />
      <Button submit disabled={locked}>
        Deny
      </Button>
      <Button look="quiet" disabled={locked} onClick={leave}>
        Cancel
      </Button>
    </form>
  );
}
