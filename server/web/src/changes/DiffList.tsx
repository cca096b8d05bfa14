import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { type PointerEvent, type Ref, useCallback, useImperativeHandle, useMemo, useRef } from "react";
import { observeShownOffset } from "../ui/observeShownOffset.ts";
import { runsOf } from "./drawn.ts";
import { FileSection } from "./FileSection.tsx";
import { type Section, toItems } from "./items.ts";
import { useKeepPlace } from "./useKeepPlace.ts";
import "./diff-list.css";

export interface DiffListHandle {
  scrollToFile: (path: string, options?: { focus: boolean }) => void;
}

export function DiffList({ sections, shown, ref }: { sections: Section[]; shown: boolean; ref: Ref<DiffListHandle> }) {
  const scroller = useRef<HTMLDivElement>(null);
  const items = useMemo(() => toItems(sections), [sections]);

  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    observeElementOffset: observeShownOffset,
    estimateSize: (index) => items[index]?.size ?? 0,
    getItemKey: useCallback((index: number) => items[index]?.key ?? index, [items]),
    // The first file's header is always drawn, because it sticks.
    rangeExtractor: useCallback(
      (range: Range) => {
        const indexes = defaultRangeExtractor(range);
        let header = indexes[0] ?? 0;
        while (header > 0 && items[header]?.kind !== "header") header--;
        return header === indexes[0] ? indexes : [header, ...indexes];
      },
      [items],
    ),
    overscan: 3,
    paddingEnd: 24,
    // Only this setting keeps the top item in place when those above it change. The threshold turns off its following of the end.
    anchorTo: "end",
    scrollEndThreshold: -Infinity,
    useCachedMeasurements: !shown,
  });

  const scrollToFile = useCallback(
    (path: string, options?: { focus: boolean }) => {
      const index = items.findIndex(({ key }) => key === path);
      if (index < 0) return;
      virtualizer.scrollToIndex(index, { align: "start" });
      const focus = () => virtualizer.elementsCache.get(path)?.querySelector("button")?.focus({ preventScroll: true });
      // By the next frame, the scroll has drawn it.
      if (options?.focus) requestAnimationFrame(focus);
    },
    [items, virtualizer],
  );
  useImperativeHandle(ref, () => ({ scrollToFile }), [scrollToFile]);

  const drawn = virtualizer.getVirtualItems().flatMap((at) => {
    const item = items[at.index];
    return item ? { item, at } : [];
  });
  useKeepPlace(virtualizer, items, drawn);
  return (
    <div ref={scroller} className="scroller diff-list" onPointerDown={keepSelectionToOneSide}>
      <div style={{ height: virtualizer.getTotalSize() }}>
        {runsOf(drawn, ({ item }) => item.section).map((run) => (
          <FileSection
            key={run[0].item.key}
            drawn={run}
            measure={virtualizer.measureElement}
            scrollToFile={scrollToFile}
          />
        ))}
      </div>
    </div>
  );
}

function keepSelectionToOneSide({ target, currentTarget }: PointerEvent<HTMLElement>) {
  const cell = (target as Element).closest(".diff-pair > *");
  currentTarget.dataset.selecting = cell ? (cell.previousSibling ? "after" : "before") : "";
}
