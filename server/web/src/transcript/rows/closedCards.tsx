import { MessageCircleQuestion, Shield, ShieldCheck, ShieldX } from "lucide-react";
import type { Field, FieldValue } from "../../api/types.ts";
import { stripEscapes } from "../../ui/text.ts";
import type { RowOf } from "../model.ts";

export function PermissionRow({ row: { answer, options, title } }: { row: RowOf<"permission"> }) {
  const option = options.find(({ id }) => id === answer?.option);
  return (
    <p className="line">
      {option ? option.allows ? <ShieldCheck /> : <ShieldX /> : <Shield />}
      <span className="truncate" title={title}>
        {answer && option ? `${answer.by} chose “${option.name}”` : "Asked for permission"}: {stripEscapes(title)}
      </span>
    </p>
  );
}

function inWords({ choices }: Field, value: FieldValue) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return [value]
    .flat()
    .map((each) => choices.find((choice) => choice.value === each)?.name ?? each)
    .join(", ");
}

export function QuestionRow({ row: { answer, fields, title } }: { row: RowOf<"question"> }) {
  return (
    <div className="line">
      <MessageCircleQuestion />
      <div className="answered">
        <p>{stripEscapes(title)}</p>
        {fields.map((field) => {
          const value =
            answer?.values && Object.hasOwn(answer.values, field.name) ? answer.values[field.name] : undefined;
          return (
            value !== undefined && (
              <p key={field.name}>
                {field.title ?? field.name}: <strong>{inWords(field, value)}</strong>
              </p>
            )
          );
        })}
        {answer && (
          <small>
            {answer.values ? "Answered" : "Skipped"} by {answer.by}
          </small>
        )}
      </div>
    </div>
  );
}
