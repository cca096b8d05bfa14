import { diffArrays } from "diff";
import type { DiffLine } from "./patch.ts";

export type Span = [from: number, to: number];

const MAX_LINE_LENGTH = 1000;
const MAX_CHANGED_WORDS = 40;
/** With less than this share in common, marks would cover the line and say nothing. */
const MIN_LIKENESS = 0.4;

const words = (text: string) => text.match(/[\p{L}\p{M}\p{N}_]+|\s+|[^]/gu) ?? [];

/** The parts of a line that differ from its counterpart. */
export function changedWords({ kind, text, counterpart }: DiffLine): Span[] {
  if (!counterpart || Math.max(text.length, counterpart.text.length) > MAX_LINE_LENGTH) return [];
  // Always from old to new, so that both lines agree on what stayed.
  const [before, after] = kind === "removed" ? [text, counterpart.text] : [counterpart.text, text];
  const parts = diffArrays(words(before), words(after), { maxEditLength: MAX_CHANGED_WORDS }) ?? [];
  const spans: Span[] = [];
  let [at, common] = [0, 0];
  for (const part of parts) {
    if (kind === "removed" ? part.added : part.removed) continue;
    const piece = part.value.join("");
    const last = spans.at(-1);
    if (!part.added && !part.removed) common += piece.trim().length;
    else if (last && !text.slice(last[1], at).trim()) last[1] = at + piece.length;
    else spans.push([at, at + piece.length]);
    at += piece.length;
  }
  return common >= MIN_LIKENESS * Math.min(before.trim().length, after.trim().length) ? spans : [];
}

/** Cuts highlighted tokens at the edges of `spans`, into runs that are in turn outside a span and inside one. */
export function cutAtSpans<Token extends { text: string }>(tokens: readonly Token[], spans: Span[]): Token[][] {
  const edges = [0, ...spans.flat(), Infinity];
  return edges.slice(1).map((to, index) => {
    const from = edges[index] ?? 0;
    let end = 0;
    return tokens.flatMap((token) => {
      const start = end;
      end += token.text.length;
      return start < to && end > from
        ? { ...token, text: token.text.slice(Math.max(from - start, 0), to - start) }
        : [];
    });
  });
}
