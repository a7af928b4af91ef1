import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { plain } from '../../../protocol/text.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useGuard } from '../../ui/guard.ts';
import { Note } from '../../ui/outcome-note.tsx';
import { useTask } from './task.ts';

interface Choice {
  label: string;
  look?: 'primary' | 'danger';
  work(): Promise<unknown>;
}

interface QuestionProps {
  title: string;
  choices: Choice[];
  children: ComponentChildren;
  onClose(): void;
}

/** Closes once the gateway has done what was chosen. */
export function Question({ title, choices, children, onClose }: QuestionProps): VNode {
  const actions = useRef<HTMLDivElement>(null);
  const armed = useGuard(actions);
  const { disabled, error, run } = useTask();
  return (
    <Dialog title={plain(title)} onClose={onClose}>
      {children}
      <Note text={error} alert />
      <div ref={actions} class="actions">
        {choices.map(({ label, look, work }) => (
          <Button
            key={label}
            look={look}
            disabled={disabled || !armed}
            onClick={async () => (await run(work)) && onClose()}
          >
            {label}
          </Button>
        ))}
        <Button look="quiet" onClick={onClose}>
          Cancel
        </Button>
      </div>
    </Dialog>
  );
}

interface ConfirmProps extends Omit<Choice, 'look'> {
  question: string;
  consequence: string;
}

/** A button for what cannot be undone, which asks first. */
export function Confirm({ label, question, consequence, work }: ConfirmProps): VNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button look="quiet" onClick={() => setAsking(true)}>
        {label}
      </Button>
      {isAsking && (
        <Question title={question} choices={[{ label, look: 'danger', work }]} onClose={() => setAsking(false)}>
          <p>{consequence}</p>
        </Question>
      )}
    </>
  );
}
