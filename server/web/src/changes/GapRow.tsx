import { ChevronsDown, ChevronsUp, UnfoldVertical } from "lucide-react";
import { memo } from "react";
import type { FileDiff } from "../api/types.ts";
import type { Gap } from "../diff/context.ts";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { count } from "../ui/text.ts";
import { useAction } from "../ui/useAction.ts";
import { useReview } from "./review.ts";

const STEP = 20;

export const GapRow = memo(function GapRow({ file, gap: { from, to, heading } }: { file: FileDiff; gap: Gap }) {
  const { reveal } = useReview();
  const { run, pending, error } = useAction();
  const show = (start: number, end: number) => () => run(() => reveal(file, { from: start, to: end }));
  const isLong = to - from > STEP;
  return (
    <>
      <div className="diff-gap">
        <button type="button" title="Show them all" onClick={show(from, to)}>
          {pending ? <Spinner /> : <UnfoldVertical />}
          {to === Infinity ? "Rest of the file" : count(to - from, "unchanged line")}
          <code className="truncate">{heading}</code>
        </button>
        {isLong && from > 1 && (
          <button
            type="button"
            aria-label={`Show the next ${STEP} lines`}
            title={`Show the next ${STEP} lines`}
            onClick={show(from, from + STEP)}
          >
            <ChevronsDown />
          </button>
        )}
        {isLong && to < Infinity && (
          <button
            type="button"
            aria-label={`Show the previous ${STEP} lines`}
            title={`Show the previous ${STEP} lines`}
            onClick={show(to - STEP, to)}
          >
            <ChevronsUp />
          </button>
        )}
      </div>
      <Problem error={error} />
    </>
  );
});
