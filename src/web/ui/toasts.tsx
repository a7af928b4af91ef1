import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Outcome } from '../../protocol/views.ts';
import { IconButton } from './button.tsx';
import { disarm } from './guard.ts';
import { OutcomeNote } from './outcome-note.tsx';

const SUCCESS_MS = 3000;
const MOST_SHOWN = 3;

const shown = signal<Outcome[]>([]);

/** A success fades. Anything else stays until it is closed. */
export function toast(outcome: Outcome): void {
  const others = shown.peek().filter(({ status, message }) => status !== 'done' && message !== outcome.message);
  shown.value = [...others, outcome].slice(-MOST_SHOWN);
  if (outcome.status === 'done') setTimeout(() => close(outcome), SUCCESS_MS);
}

function close(outcome: Outcome): void {
  shown.value = shown.value.filter((other) => other !== outcome);
  // It may have covered a card.
  if (outcome.status !== 'done') disarm();
}

export function Toasts(): VNode {
  return (
    <div class="toasts" aria-live="polite">
      {shown.value.map((outcome) => (
        <div key={outcome.message} class={`toast ${outcome.status}`}>
          <OutcomeNote outcome={outcome} />
          {outcome.status !== 'done' && <IconButton icon="close" label="Close" onClick={() => close(outcome)} />}
        </div>
      ))}
    </div>
  );
}
