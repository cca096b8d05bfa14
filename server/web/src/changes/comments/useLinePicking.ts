import { type KeyboardEvent, type MouseEvent, type PointerEvent, type SyntheticEvent, useRef, useState } from "react";
import type { LineRange } from "./anchor.ts";

interface Sweep {
  removed: boolean;
  anchor: number;
  head: number;
}

const GUTTER = "button.diff-gutter";
const ARROW_STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

const within = (event: SyntheticEvent, selector: string) => (event.target as Element).closest<HTMLElement>(selector);
const numberAt = (gutter: HTMLElement | null | undefined, removed: boolean) =>
  Number(gutter?.dataset[removed ? "old" : "new"]);
const toRange = ({ removed, anchor, head }: Sweep) => ({
  removed,
  first: Math.min(anchor, head),
  last: Math.max(anchor, head),
});

function startAt(gutter: HTMLElement): Sweep {
  const removed = !gutter.dataset.new;
  return { removed, anchor: numberAt(gutter, removed), head: numberAt(gutter, removed) };
}

export const focusLine = (file: Element | null, { removed, last }: LineRange) =>
  file
    ?.querySelector<HTMLElement>(`${GUTTER}[data-${removed ? "old" : "new"}="${last}"]`)
    ?.focus({ preventScroll: true });

/**
 * Picks lines of one file by their numbers: a click or a drag; arrows, with Shift for a range, and then Enter.
 * A click with Shift, or a tap, `extends` the range that is being commented on.
 */
export function useLinePicking(onPick: (range: LineRange, isExtending: boolean) => void) {
  const [sweep, setSweep] = useState<Sweep>();
  const pointer = useRef({ isDragging: false, isTouch: false });

  function endDrag() {
    if (!pointer.current.isDragging) return;
    pointer.current.isDragging = false;
    setSweep(undefined);
    // A single line is left to the click that follows.
    if (sweep && sweep.head !== sweep.anchor) onPick(toRange(sweep), false);
  }

  const handlers = {
    onPointerDown(event: PointerEvent) {
      const gutter = within(event, GUTTER);
      const isTouch = event.pointerType !== "mouse";
      const isDragging = Boolean(gutter) && !isTouch && event.button === 0 && !event.shiftKey;
      pointer.current = { isDragging, isTouch };
      setSweep(gutter && isDragging ? startAt(gutter) : undefined);
    },
    onPointerOver(event: PointerEvent) {
      if (!sweep || !pointer.current.isDragging) return;
      const head = numberAt(within(event, ".diff-line")?.querySelector<HTMLElement>(GUTTER), sweep.removed);
      if (head) setSweep({ ...sweep, head });
    },
    onPointerUp: endDrag,
    onPointerLeave: endDrag,
    onClick(event: MouseEvent) {
      const gutter = within(event, GUTTER);
      if (!gutter) return;
      const isByKey = event.detail === 0;
      onPick(toRange(sweep ?? startAt(gutter)), !isByKey && (event.shiftKey || pointer.current.isTouch));
      setSweep(undefined);
    },
    onKeyDown(event: KeyboardEvent) {
      const gutter = within(event, GUTTER);
      const step = ARROW_STEPS[event.key];
      if (event.key === "Escape" || event.key === "Tab") setSweep(undefined);
      if (!gutter || !step) return;
      event.preventDefault();
      const from = event.shiftKey ? (sweep ?? startAt(gutter)) : undefined;
      const all = [...event.currentTarget.querySelectorAll<HTMLElement>(GUTTER)];
      const ahead = step > 0 ? all.slice(all.indexOf(gutter) + 1) : all.slice(0, all.indexOf(gutter)).reverse();
      const next = ahead.find((other) => !from || numberAt(other, from.removed));
      if (!next) return;
      next.focus({ preventScroll: true });
      next.scrollIntoView({ block: "nearest" });
      setSweep(from && { ...from, head: numberAt(next, from.removed) });
    },
  };

  return { picked: sweep && toRange(sweep), handlers };
}
