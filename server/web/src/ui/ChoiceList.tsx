import { type ReactNode, useId } from "react";
import "./choice-list.css";

interface Props<Value> {
  label: string;
  options: { value: Value; text: string; detail: ReactNode }[];
  value: Value | undefined;
  onChange: (value: Value) => void;
}

/** One of several choices that each need explaining, as radio buttons. */
export function ChoiceList<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  const name = useId();
  return (
    <div className="choice-list" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          <span className="truncate">{option.text}</span>
          <span className="hint">{option.detail}</span>
        </label>
      ))}
    </div>
  );
}
