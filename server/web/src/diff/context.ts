import type { Hunk } from "./patch.ts";

/** Lines of the file before the change, from `from` up to but not including `to`. Those keep their numbers as it goes on changing. */
export interface OldLines {
  from: number;
  to: number;
}

/** Unchanged lines that are not shown. `to` is infinite while the file's length is unknown. */
export interface Gap extends OldLines {
  heading: string;
}

export interface Revealed {
  /** The whole file before the change. */
  lines: string[];
  ranges: OldLines[];
}

/** A patch's hunks, with what lies around them: the unchanged lines that were asked for as further hunks, and the rest as gaps. */
export function withContext(hunks: Hunk[], revealed: Revealed | undefined): (Hunk | Gap)[] {
  const parts: (Hunk | Gap)[] = [];
  const ranges = revealed?.ranges.toSorted((a, b) => a.from - b.from) ?? [];
  let [at, shift] = [1, 0];

  function fillUpTo(end: number, heading: string) {
    for (const range of ranges) {
      const [from, to] = [Math.max(range.from, at), Math.min(range.to, end)];
      if (from >= to) continue;
      if (at < from) parts.push({ from: at, to: from, heading: "" });
      const body = revealed?.lines.slice(from - 1, to - 1).map((line) => ` ${line}`) ?? [];
      const count = to - from;
      parts.push({
        oldStart: from,
        oldCount: count,
        newStart: from + shift,
        newCount: count,
        heading: "",
        body: body.join("\n"),
      });
      at = to;
    }
    if (at < end) parts.push({ from: at, to: end, heading });
  }

  for (const hunk of hunks) {
    fillUpTo(hunk.oldStart, hunk.heading);
    parts.push(hunk);
    at = hunk.oldStart + hunk.oldCount;
    shift = hunk.newStart + hunk.newCount - at;
  }
  const last = hunks.at(-1);
  if (revealed) fillUpTo(revealed.lines.length + 1, "");
  else if (last && mayGoOn(last)) fillUpTo(Infinity, "");
  return parts;
}

/** Git ends a hunk with three unchanged lines, unless the file ends first. */
function mayGoOn({ body }: Hunk) {
  let at = body.length;
  for (let line = 0; line < 3; line++) {
    at = body.lastIndexOf("\n", at - 1);
    if (at < 0 || body[at + 1] !== " ") return false;
  }
  return true;
}
