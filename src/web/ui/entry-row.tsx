import type { VNode } from 'preact';
import { Button } from './button.tsx';
import { useKept } from './kept.ts';
import { TextField } from './text-field.tsx';

interface EntryRowProps {
  label: string;
  placeholder: string;
  /** The words on its button. */
  action: string;
  disabled: boolean;
  /** Resolves with whether it was taken. Until then, what was typed is kept. */
  submit(text: string): Promise<boolean>;
}

/** A row of one field and its button. */
export function EntryRow({ label, placeholder, action, disabled, submit }: EntryRowProps): VNode {
  const [text = '', setText] = useKept(`typed.${label}`);
  const onSubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (await submit(text.trim())) setText(undefined);
  };
  return (
    <form class="row" onSubmit={onSubmit}>
      <TextField label={label} placeholder={placeholder} value={text} onInput={setText} />
      <Button submit disabled={disabled || !text.trim()}>
        {action}
      </Button>
    </form>
  );
}
