import { structuredPatch } from "diff";
import type { Edit } from "../api/types.ts";

export interface DiffLine {
  kind: "hunk" | "context" | "added" | "removed" | "note";
  text: string;
  oldNumber?: number;
  newNumber?: number;
}

const KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", "\\": "note" };
/** Past this many changed lines, finding the shortest diff would stall the page. */
const MAX_EDIT_DISTANCE = 1000;

const toLine = (line: string): DiffLine => ({ kind: KINDS[line.charAt(0)] ?? "context", text: line.slice(1) });
const splitLines = (text: string) => (text ? text.replace(/\n$/, "").split("\n") : []);

/** Numbers the lines of unified hunks. */
export function parsePatch(patch: string): DiffLine[] {
  let [oldNumber, newNumber] = [0, 0];
  return splitLines(patch).map((raw) => {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(raw);
    if (hunk) {
      [oldNumber, newNumber] = [Number(hunk[1]), Number(hunk[2])];
      return { kind: "hunk", text: raw };
    }
    const line = toLine(raw);
    if (line.kind === "context" || line.kind === "removed") line.oldNumber = oldNumber++;
    if (line.kind === "context" || line.kind === "added") line.newNumber = newNumber++;
    return line;
  });
}

/** An edit may be a fragment of its file, so its lines have no numbers. */
export function compareEdit(edit: Edit): DiffLine[] {
  const [before, after] = [splitLines(edit.old_text ?? ""), splitLines(edit.new_text)];
  const whole = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
  const patch = structuredPatch("", "", whole(before), whole(after), "", "", {
    context: 3,
    maxEditLength: MAX_EDIT_DISTANCE,
  });
  if (!patch) return [...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)].map(toLine);
  const gap: DiffLine = { kind: "hunk", text: "⋯" };
  return patch.hunks.flatMap((hunk, index) => [...(index > 0 ? [gap] : []), ...hunk.lines.map(toLine)]);
}
