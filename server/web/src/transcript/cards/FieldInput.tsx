import type { FormEvent } from "react";
import type { Choice, Field, FieldValue } from "../../api/types.ts";

const YES_OR_NO: Choice[] = [
  { value: "true", name: "Yes" },
  { value: "false", name: "No" },
];

/** Not the field's own name, which is the agent's text and would shadow the form's properties. */
const inputName = (index: number) => `field-${index}`;

/** Nothing, if it was left empty. */
export function readField({ kind }: Field, index: number, data: FormData): FieldValue | undefined {
  const values = data.getAll(inputName(index)).map(String);
  const [value] = values;
  if (value === undefined || ((kind === "text" || kind === "number") && !value.trim())) return undefined;
  if (kind === "choices") return values;
  if (kind === "boolean") return value === "true";
  return kind === "number" ? Number(value) : value;
}

/** An answer of one's own takes the place of the choice before it, which a radio button has no other way to undo. */
function clearChoice({ currentTarget }: FormEvent<HTMLInputElement>) {
  const chosen = currentTarget.previousElementSibling?.querySelector<HTMLInputElement>(":checked:optional[type=radio]");
  if (chosen) chosen.checked = false;
}

interface Props {
  field: Field;
  index: number;
  disabled: boolean;
  /** Whether it is for an answer that the choices before it lack. */
  isOther: boolean;
}

export function FieldInput({ field, index, disabled, isOther }: Props) {
  const { kind, required, description } = field;
  const name = inputName(index);
  const heading = (
    <span className="question-heading">
      <strong>{field.title ?? field.name}</strong> {required && <small>Required</small>}
      {description && <span>{description}</span>}
    </span>
  );

  if (kind === "text" || kind === "number") {
    const input = { className: "field", name, type: kind, required, disabled, autoComplete: "off" };
    if (isOther)
      return (
        <input
          {...input}
          aria-label="Other"
          placeholder="Other: write your own answer"
          onInput={clearChoice}
          data-other
        />
      );
    return (
      <label>
        {heading}
        <input {...input} step={kind === "number" ? "any" : undefined} />
      </label>
    );
  }
  return (
    <fieldset disabled={disabled} data-kind={kind}>
      <legend>{heading}</legend>
      {(kind === "boolean" ? YES_OR_NO : field.choices).map((choice) => (
        <label key={choice.value} className="choice">
          <input
            type={kind === "choices" ? "checkbox" : "radio"}
            name={name}
            value={choice.value}
            required={required && kind !== "choices"}
          />
          <span>
            {choice.name} {choice.description && <small>{choice.description}</small>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}
