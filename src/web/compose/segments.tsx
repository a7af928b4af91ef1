import type { VNode } from 'preact';

interface SegmentsProps {
  label: string;
  options: readonly { value: string; label: string }[];
  value: string;
  hint?: string;
  onChange(value: string): void;
}

/** A choice of one among a few. */
export function Segments({ label, options, value, hint, onChange }: SegmentsProps): VNode {
  return (
    <fieldset class="field">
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
