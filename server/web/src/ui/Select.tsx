import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";

interface Props<Value> {
  label: string;
  icon: ReactNode;
  value: Value;
  options: { value: Value; text: string }[];
  onChange: (value: Value) => void;
}

/** The native control lies unseen over its own text, so it is only as wide as the chosen option. */
export function Select<Value extends string>({ label, icon, value, options, onChange }: Props<Value>) {
  return (
    <span className="select" title={label}>
      {icon}
      <span className="truncate" aria-hidden>
        {options.find((option) => option.value === value)?.text}
      </span>
      <ChevronDown />
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Value)}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.text}
          </option>
        ))}
      </select>
    </span>
  );
}
