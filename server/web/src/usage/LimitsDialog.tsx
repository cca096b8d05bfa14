import { type ReactNode, useState } from "react";
import type { Budget } from "../api/types.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { parseLimit } from "./format.ts";
import "./usage.css";

const FIELDS = [
  { name: "usd", label: "US dollars" },
  { name: "tokens", label: "Tokens" },
] as const;

interface Props {
  title: string;
  /** Undefined until it is known. */
  budget: Budget | undefined;
  onSave: (budget: Budget) => Promise<unknown>;
  onClose: () => void;
  /** Goes above the fields. */
  children: ReactNode;
}

/** Edits a budget, a chat's or a person's. */
export function LimitsDialog({ title, budget, onSave, onClose, children }: Props) {
  const [edited, setEdited] = useState<Partial<Record<keyof Budget, string>>>({});
  const textOf = (name: keyof Budget) =>
    edited[name] ?? budget?.[name]?.toLocaleString("en", { maximumFractionDigits: 10 }) ?? "";

  function limitOf(name: keyof Budget) {
    const limit = parseLimit(textOf(name));
    if (limit === undefined) throw new Error(`“${textOf(name)}” is not an amount. Give one such as 2.50 or 5M.`);
    return limit && name === "tokens" ? Math.round(limit) : limit;
  }

  return (
    <FormDialog
      title={title}
      action="Save"
      isComplete={Boolean(budget)}
      onSubmit={() => onSave({ usd: limitOf("usd"), tokens: limitOf("tokens") })}
      onClose={onClose}
    >
      {children}
      <div className="limits">
        {FIELDS.map(({ name, label }) => (
          <label key={name}>
            {label}
            <input
              className="field"
              inputMode="decimal"
              autoComplete="off"
              placeholder={budget && "No limit"}
              value={textOf(name)}
              onChange={(event) => setEdited({ ...edited, [name]: event.target.value })}
            />
          </label>
        ))}
      </div>
      <p className="hint">An empty field is no limit. Tokens include cached input, and use of a plan.</p>
    </FormDialog>
  );
}
