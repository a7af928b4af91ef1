import type { VNode } from 'preact';

export interface Option {
  value: string;
  label: string;
  /** Shown while it is chosen. */
  hint?: string;
}

interface SegmentsProps {
  label: string;
  options: readonly Option[];
  chosen: Option | undefined;
  disabled?: boolean;
  onChange(value: string): void;
}

/** A choice of one among a few. */
export function Segments({ label, options, chosen, disabled, onChange }: SegmentsProps): VNode {
  const { value, hint } = chosen ?? {};
  return (
    <fieldset class="field" disabled={disabled}>
      <legend class="label">{label}</legend>
      <div class="segments">
        {options.map((option) => (
          <label key={option.value}>
            <input type="radio" name={label} checked={option.value === value} onChange={() => onChange(option.value)} />
            {option.label}
          </label>
        ))}
      </div>
      {hint && <p class="hint">{hint}</p>}
    </fieldset>
  );
}
