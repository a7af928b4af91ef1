import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { SessionView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { IconButton } from '../ui/button.tsx';
import { Guarded } from '../ui/guarded.tsx';
import { toast } from '../ui/toasts.tsx';

/** Messages that wait for the running turn to end. */
export function Queue({ machine, session }: { machine: Machine; session: SessionView }): VNode | null {
  if (session.queued.length === 0) return null;
  const remove = async (messageId: number): Promise<void> =>
    toast(await machine.client.command({ type: 'unqueue', sessionId: session.id, messageId }));
  return (
    <ol class="queue" aria-label="Queued messages">
      {session.queued.map(({ id, text }) => (
        <li key={id}>
          <span class="tag">Queued</span>
          <span class="text" title={plain(text)}>
            {plain(text)}
          </span>
          {!machine.view.value?.plainV1 && (
            <Guarded>
              {(armed) => (
                <IconButton
                  icon="close"
                  label="Remove from the queue"
                  disabled={!armed || !machine.online.value}
                  onClick={() => remove(id)}
                />
              )}
            </Guarded>
          )}
        </li>
      ))}
    </ol>
  );
}
