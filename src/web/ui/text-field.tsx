import type { VNode } from 'preact';

interface TextFieldProps {
  label: string;
  placeholder: string;
  value: string;
  id?: string;
  list?: string;
  required?: boolean;
  onInput(value: string): void;
}

/** For a path, a code or an address, which a keyboard must not correct. */
export function TextField({ label, onInput, ...rest }: TextFieldProps): VNode {
  return (
    <input
      {...rest}
      type="text"
      aria-label={label}
      autocapitalize="off"
      autocomplete={rest.list ? undefined : 'off'}
      autocorrect="off"
      spellcheck={false}
      onInput={({ currentTarget }) => onInput(currentTarget.value)}
    />
  );
}
