import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { Outcome } from '../../protocol/views.ts';
import { Icon } from './icon.tsx';

const LEADS = { done: '', failed: 'Failed. ', unknown: 'Outcome unknown. ' } as const;

/** On a small screen it could appear behind the composer, and the person would think that all went well. */
function bringIntoView(note: HTMLElement | null): void {
  note?.scrollIntoView({ block: 'nearest' });
}

/** A `quiet` one is history, which a screen reader need not announce. */
export function OutcomeNote({ outcome, quiet }: { outcome: Outcome | undefined; quiet?: boolean }): VNode | null {
  if (!outcome) return null;
  const { status, message } = outcome;
  return (
    <p
      ref={quiet || status === 'done' ? undefined : bringIntoView}
      class={`note ${status}`}
      role={quiet ? undefined : status === 'done' ? 'status' : 'alert'}
    >
      <Icon name={status === 'failed' ? 'error' : status} />
      <span>
        <strong>{LEADS[status]}</strong>
        {plain(message)}
      </span>
    </p>
  );
}

/** A fact or an error that is not the outcome of a command. */
export function Note({ text, alert }: { text: string | undefined; alert?: boolean }): VNode | null {
  if (!text) return null;
  return (
    <p class={alert ? 'note failed' : 'note'} role={alert ? 'alert' : undefined}>
      <Icon name={alert ? 'warning' : 'info'} />
      <span>{plain(text)}</span>
    </p>
  );
}
