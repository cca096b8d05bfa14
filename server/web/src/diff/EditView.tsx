import { useMemo } from "react";
import type { Edit } from "../api/types.ts";
import { DiffLines } from "./DiffLines.tsx";
import { compareEdit } from "./lines.ts";

export function EditView({ edit }: { edit: Edit }) {
  const lines = useMemo(() => compareEdit(edit), [edit]);
  return (
    <figure className="edit">
      <figcaption>{edit.path}</figcaption>
      <DiffLines lines={lines} />
    </figure>
  );
}
