import { CircleX } from "lucide-react";
import { type ReactNode, use } from "react";
import { Disclosure } from "../../ui/Disclosure.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import type { StepState } from "../model.ts";
import { Standing } from "../standing.ts";

interface Props {
  icon: ReactNode;
  title: ReactNode;
  /** Follows the title, more quietly. */
  detail?: string;
  state?: StepState;
  /** Until the reader chooses otherwise. */
  open?: boolean;
  children: ReactNode;
}

/** One line, which opens. */
export function Step({ icon, title, detail, state: known = "done", open, children }: Props) {
  const state = known === "running" && !use(Standing).isCurrent ? "done" : known;
  const summary = (
    <>
      {state === "running" ? <Spinner /> : state === "failed" ? <CircleX className="tone-bad" /> : icon}
      <span className="step-title">
        {title} {detail && <span className="step-detail">{detail}</span>}
      </span>
      {state !== "done" && <span className={state === "interrupted" ? "step-state" : "visually-hidden"}>{state}</span>}
    </>
  );
  return (
    <Disclosure className="step" summary={summary} openByDefault={open}>
      <div className="step-body">{children}</div>
    </Disclosure>
  );
}
