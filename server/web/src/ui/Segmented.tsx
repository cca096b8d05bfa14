import { type ReactNode, useId } from "react";

interface Props<Value> {
  label: string;
  /** An option with an icon shows only that. */
  options: { value: Value; text: string; icon?: ReactNode }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** One of a few choices, as radio buttons. */
export function Segmented<Value extends string | number>({ label, options, value, onChange }: Props<Value>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value} title={option.icon ? option.text : undefined}>
          <input
            type="radio"
            name={name}
            aria-label={option.text}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {option.icon ?? option.text}
        </label>
      ))}
    </div>
  );
}
