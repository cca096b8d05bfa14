// Ties a comment to lines by what they say, because their numbers change as the agent works.

import type { Attachment } from "../../api/types.ts";
import type { DiffLine } from "../../diff/patch.ts";

export type Comment = Extract<Attachment, { type: "comment" }>;

/** Lines of one version of a file, both ends included. */
export interface LineRange {
  removed: boolean;
  first: number;
  last: number;
}

export interface Place extends LineRange {
  /** The quoted lines are not there, so this is merely the nearest line. */
  isOutdated: boolean;
}

const MAX_QUOTED_LINES = 60;
const MAX_QUOTED_LENGTH = 300;

export const numberOn = (line: DiffLine, removed: boolean) => (removed ? line.oldNumber : line.newNumber);

export function isInRange(line: DiffLine, { removed, first, last }: LineRange) {
  const number = numberOn(line, removed) ?? 0;
  return first <= number && number <= last;
}

export const rangeOf = ({ removed, line, end_line }: Comment): LineRange => ({
  removed,
  first: line,
  last: end_line ?? line,
});

export const describeRange = ({ removed, first, last }: LineRange) =>
  `${removed ? "old " : ""}${first === last ? `line ${first}` : `lines ${first}–${last}`}`;

const quoted = ({ text }: DiffLine) =>
  text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH).replace(/\p{Cs}$/u, "")}…` : text;

export function commentOn(path: string, lines: DiffLine[], range: LineRange, text: string): Comment {
  const quote = lines.filter((line) => isInRange(line, range)).map(quoted);
  if (quote.length > MAX_QUOTED_LINES) quote.splice(MAX_QUOTED_LINES / 2, quote.length - MAX_QUOTED_LINES, "…");
  const { removed, first, last } = range;
  return {
    type: "comment",
    path,
    line: first,
    end_line: last > first ? last : null,
    removed,
    quote: quote.join("\n"),
    text,
  };
}

/** Where a comment belongs among the lines that are shown of its file. Undefined only if there are none. */
export function locate(comment: Comment, lines: DiffLine[]): Place | undefined {
  const { removed, first, last } = rangeOf(comment);
  const quote = comment.quote.split("\n");
  const side = (isOld: boolean) =>
    new Map(
      lines.flatMap((line) => {
        const number = numberOn(line, isOld);
        return number ? [[number, quoted(line)] as const] : [];
      }),
    );
  const nearest = (numbers: number[], to: number) => numbers.sort((a, b) => Math.abs(a - to) - Math.abs(b - to))[0];

  const texts = side(removed);
  const fits = (start: number) => texts.get(start) === quote[0] && texts.get(start + last - first) === quote.at(-1);
  const start = nearest([...texts.keys()].filter(fits), first);
  if (start) return { removed, first: start, last: start + last - first, isOutdated: false };

  const isOld = texts.size > 0 ? removed : !removed;
  const near = nearest([...side(isOld).keys()], last);
  return near ? { removed: isOld, first: near, last: near, isOutdated: true } : undefined;
}
