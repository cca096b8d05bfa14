import { useMemo } from "react";
import type { Edit } from "../api/types.ts";
import { compareTexts } from "./compare.ts";
import { Comparison } from "./Comparison.tsx";
import { LineCounts } from "./LineCounts.tsx";
import { linesOf } from "./patch.ts";

/** An edit may be a fragment of its file, so its lines have no numbers. */
export function EditView({ edit }: { edit: Edit }) {
  const hunks = useMemo(() => compareTexts(edit.old_text ?? "", edit.new_text), [edit]);
  const total = (kind: string) => hunks.flatMap(linesOf).filter((line) => line.kind === kind).length;
  return (
    <figure className="edit">
      <figcaption>
        <span className="truncate">{edit.path}</span>
        <LineCounts added={total("added")} removed={total("removed")} />
      </figcaption>
      <Comparison path={edit.path} hunks={hunks} />
    </figure>
  );
}
