import "./tick.css";

interface Props {
  label: string;
  detail: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

/** A checkbox whose meaning needs a line of its own. For dialogs. */
export function Tick({ label, detail, checked, onChange }: Props) {
  return (
    <label className="tick explained">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      <span>
        {label} <span className="hint">{detail}</span>
      </span>
    </label>
  );
}
