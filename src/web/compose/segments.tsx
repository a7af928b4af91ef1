import type { VNode } from 'preact';

const MOST_SIDE_BY_SIDE = 5;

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

/** A choice of one. Too many to show at once become a menu. */
export function Segments({ label, options, chosen, disabled, onChange }: SegmentsProps): VNode {
  const { value, hint } = chosen ?? {};
  if (options.length > MOST_SIDE_BY_SIDE) {
    return (
      <label class="field">
        <span class="label">{label}</span>
        <select value={value} disabled={disabled} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      </label>
    );
  }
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
