import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon.tsx';

interface ButtonProps {
  children?: ComponentChildren;
  look?: 'primary' | 'danger' | 'quiet' | 'quiet square';
  /** Unlike the attribute of this name, it leaves the button its focus. */
  disabled?: boolean;
  submit?: boolean;
  shortcut?: string;
  /** Its shortcut only focuses it. */
  grave?: boolean;
  title?: string;
  'aria-label'?: string;
  'aria-pressed'?: boolean;
  onClick?(): unknown;
}

export function Button({ children, look, disabled, submit, shortcut, grave, onClick, ...rest }: ButtonProps): VNode {
  return (
    <button
      {...rest}
      type={submit ? 'submit' : 'button'}
      class={`button ${look ?? ''}`}
      aria-disabled={disabled || undefined}
      aria-keyshortcuts={shortcut}
      data-grave={grave || undefined}
      onClick={(event) => (disabled ? event.preventDefault() : onClick?.())}
    >
      {children}
      {shortcut && <KeyHint shortcut={shortcut} />}
    </button>
  );
}

export function IconButton({ icon, label, ...rest }: ButtonProps & { icon: IconName; label: string }): VNode {
  return (
    <Button {...rest} look="quiet square" aria-label={label} title={label}>
      <Icon name={icon} />
    </Button>
  );
}

/** Shows only while its card is selected by keyboard. */
export function KeyHint({ shortcut }: { shortcut: string }): VNode {
  return <span class="key-hint" aria-hidden="true" data-key={shortcut} />;
}
