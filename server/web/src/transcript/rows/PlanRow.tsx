import { Circle, CircleCheck, CircleDot, CircleX } from "lucide-react";
import type { RowOf } from "../model.ts";

const ICONS = {
  pending: <Circle className="tone-faint" aria-label="To do" />,
  in_progress: <CircleDot className="tone-active" aria-label="In progress" />,
  completed: <CircleCheck className="tone-good" aria-label="Done" />,
  failed: <CircleX className="tone-bad" aria-label="Failed" />,
};

export function PlanRow({ row: { entries } }: { row: RowOf<"plan"> }) {
  if (entries.length === 0) return null;
  const done = entries.filter((entry) => entry.status === "completed").length;
  return (
    <div className="plan">
      <p>
        <strong>Plan</strong> {done} of {entries.length}
      </p>
      <ol>
        {entries.map((entry, index) => (
          <li key={index} data-status={entry.status}>
            {ICONS[entry.status]} {entry.content}
          </li>
        ))}
      </ol>
    </div>
  );
}
