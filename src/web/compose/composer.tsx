import type { VNode } from 'preact';
import { isMidTurn, type SessionView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { Button } from '../ui/button.tsx';
import { OutcomeNote } from '../ui/outcome-note.tsx';
import { useSender } from '../ui/sender.ts';
import { toast } from '../ui/toasts.tsx';
import type { Draft } from './draft.ts';
import { Editor } from './editor.tsx';

const WAYS = {
  auto: { label: 'Send', placeholder: 'Send a follow-up…' },
  steer: { label: 'Steer', placeholder: 'Steer this turn, or queue the next…' },
  queue: { label: 'Queue', placeholder: 'Queue a message for when this turn ends…' },
} as const;

export function Composer({ machine, session, draft }: { machine: Machine; session: SessionView; draft: Draft }): VNode {
  const { id: sessionId, can, status } = session;
  const sender = useSender(machine, draft.wasSentAs);
  const way = !isMidTurn(status) ? 'auto' : can.steer ? 'steer' : 'queue';
  const disabled = !machine.online.value || !can.send || !draft.isReady.value;
  const send = async (mode: keyof typeof WAYS): Promise<void> => {
    const result = await draft.send(sender, (message) => ({ type: 'send', sessionId, mode, ...message }));
    // A new turn and a queued message show for themselves.
    if (result?.delivered === 'steered') toast(result);
  };
  const outcome = sender.outcome.value;
  return (
    <form
      class="composer"
      onSubmit={(event) => {
        event.preventDefault();
        void send(way);
      }}
    >
      <Editor draft={draft} label="Message" placeholder={WAYS[way].placeholder} takesImages={can.images}>
        {way === 'steer' && (
          <Button look="quiet" disabled={disabled} onClick={() => send('queue')}>
            Queue
          </Button>
        )}
        <Button look="primary" submit disabled={disabled}>
          {draft.isSending.value ? 'Sending…' : WAYS[way].label}
        </Button>
      </Editor>
      {outcome?.status !== 'done' && <OutcomeNote outcome={outcome} />}
    </form>
  );
}
