import { Circle, CircleCheck, CircleDot, CircleX, ListChecks } from "lucide-react";
import type { PlanEntry } from "../../api/types.ts";
import { Step } from "./Step.tsx";

const ICONS = {
  pending: <Circle className="tone-faint" aria-label="To do" />,
  in_progress: <CircleDot className="tone-active" aria-label="In progress" />,
  completed: <CircleCheck className="tone-good" aria-label="Done" />,
  failed: <CircleX className="tone-bad" aria-label="Failed" />,
};

export function PlanRow({ entries }: { entries: PlanEntry[] }) {
  if (entries.length === 0) return null;
  const done = entries.filter((entry) => entry.status === "completed").length;
  const current = entries.find((entry) => entry.status === "in_progress");
  const title = (
    <>
      Plan · {done} of {entries.length} <span className="step-detail gist">{current?.content}</span>
    </>
  );
  return (
    <Step icon={<ListChecks />} title={title}>
      <ol className="plan">
        {entries.map((entry, index) => (
          <li key={index} data-status={entry.status}>
            {ICONS[entry.status]} {entry.content}
          </li>
        ))}
      </ol>
    </Step>
  );
}
