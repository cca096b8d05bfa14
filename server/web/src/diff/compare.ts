import { structuredPatch } from "diff";
import { type Hunk, splitLines } from "./patch.ts";

/** Past this many changed lines, finding the shortest diff would stall the page. */
export const MAX_EDIT_DISTANCE = 1000;

/** Either text may be a fragment of its file, so a missing last line end is no difference. */
export function compareTexts(oldText: string, newText: string): Hunk[] {
  const [before, after] = [splitLines(oldText), splitLines(newText)];
  const whole = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
  const options = { context: 3, maxEditLength: MAX_EDIT_DISTANCE };
  const hunks = structuredPatch("", "", whole(before), whole(after), "", "", options)?.hunks ?? [
    {
      oldStart: 1,
      oldLines: before.length,
      newStart: 1,
      newLines: after.length,
      lines: [...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)],
    },
  ];
  return hunks.map(({ oldStart, oldLines, newStart, newLines, lines }) => ({
    oldStart,
    oldCount: oldLines,
    newStart,
    newCount: newLines,
    heading: "",
    body: lines.join("\n"),
  }));
}
