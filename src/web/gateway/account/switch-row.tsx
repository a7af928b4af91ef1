import type { VNode } from 'preact';

interface SwitchRowProps {
  label: string;
  hint?: string;
  on: boolean;
  disabled: boolean;
  onChange(on: boolean): unknown;
}

/** Moves only when `on` does, so it never shows a setting that was not taken. */
export function SwitchRow({ label, hint, on, disabled, onChange }: SwitchRowProps): VNode {
  return (
    <button
      type="button"
      class="row"
      role="switch"
      aria-checked={on}
      aria-disabled={disabled || undefined}
      onClick={() => disabled || onChange(!on)}
    >
      <span>
        {label} {hint && <span class="hint">{hint}</span>}
      </span>
      <span class="switch" />
    </button>
  );
}
