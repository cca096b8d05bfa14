import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import { observeShownOffset } from "../ui/observeShownOffset.ts";

/** Virtualises rows of one height. The `active` one is always drawn, so that `aria-activedescendant` can name it. */
export function useRowList(count: number, height: number, active: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    observeElementOffset: observeShownOffset,
    estimateSize: () => height,
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), active])]
        .filter((index) => index >= 0 && index < count)
        .sort((a, b) => a - b),
    overscan: 8,
  });
  return {
    scroller,
    totalHeight: virtualizer.getTotalSize(),
    drawn: virtualizer
      .getVirtualItems()
      .map(({ index, start, size }) => ({ index, style: { top: start, height: size } })),
    scrollTo: virtualizer.scrollToIndex,
  };
}
