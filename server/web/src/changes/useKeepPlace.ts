import type { Virtualizer } from "@tanstack/react-virtual";
import { useLayoutEffect, useRef } from "react";
import type { Drawn } from "./drawn.ts";
import { firstRowOf, type Item, type LinesItem, type Row, rowsOf } from "./items.ts";
import { useReview } from "./review.ts";

/** So many rows in a run tell a place from others like it. */
const LANDMARK_ROWS = 3;

const textOf = (row: Row | undefined) => row?.findLast(Boolean)?.text;

/** The item that now has the rows that `was` began with, and how far down it they are, from 0 to 1. */
function findAgain(was: LinesItem, items: Item[], isSplit: boolean) {
  const oldRows = rowsOf(was.hunk, was.section.file, isSplit);
  const oldFirst = firstRowOf(was.chunk, was.chunks, oldRows);
  const landmark = oldRows.slice(oldFirst, oldFirst + LANDMARK_ROWS).map(textOf);
  const found: { index: number; share: number; distance: number }[] = [];
  let rows: Row[] = [];
  items.forEach((item, index) => {
    if (item.kind !== "lines" || item.section.file.path !== was.section.file.path) return;
    if (item.chunk === 0) rows = rowsOf(item.hunk, item.section.file, isSplit);
    const first = firstRowOf(item.chunk, item.chunks, rows);
    const end = Math.min(firstRowOf(item.chunk + 1, item.chunks, rows), rows.length);
    for (let row = first; row < end; row++) {
      if (!landmark.every((text, at) => textOf(rows[row + at]) === text)) continue;
      const distance = Math.abs(item.hunk.oldStart + row - (was.hunk.oldStart + oldFirst));
      found.push({ index, share: (row - first) / (end - first), distance });
    }
  });
  return found.sort((a, b) => a.distance - b.distance)[0];
}

/** The list keeps its top item in place. This keeps the top line in place when that item's own hunk changes. */
export function useKeepPlace(virtualizer: Virtualizer<HTMLDivElement, Element>, items: Item[], drawn: Drawn[]) {
  const { isSplit } = useReview();
  const top = useRef<{ item: LinesItem; scrolledPast: number }>(undefined);

  useLayoutEffect(() => {
    const was = top.current;
    const isChanged = (now: Item) => now.section.file.patch !== was?.item.section.file.patch;
    const header = was && items.find(({ key }) => key === was.item.section.file.path);
    const found = was && header && isChanged(header) && findAgain(was.item, items, isSplit);
    const at = found && virtualizer.measurementsCache[found.index];
    if (!at) return;
    const offset = at.start + found.share * at.size + was.scrolledPast;
    // A needless scroll would stop a flick.
    if (Math.abs(offset - (virtualizer.scrollOffset ?? 0)) >= 1) virtualizer.scrollToOffset(offset);
  }, [items, isSplit, virtualizer]);

  useLayoutEffect(() => {
    const offset = virtualizer.scrollOffset ?? 0;
    const first = drawn.find(({ at }) => at.end > offset);
    top.current =
      first?.item.kind === "lines" ? { item: first.item, scrolledPast: offset - first.at.start } : undefined;
  });
}
