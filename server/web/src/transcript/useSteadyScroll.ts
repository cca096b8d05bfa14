import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { Reading } from "./useExcerpt.ts";
import { isSelectingIn } from "./selection.ts";

const AT_END_PX = 2;
const BACK_AT_END_PX = 32;
const LOAD_AHEAD_PX = 800;
/** Rows at the edge of an excerpt may merge with their new neighbours, so one is not enough. */
const ANCHORS = 4;

const toEnd = (view: HTMLElement) => view.scrollHeight - view.scrollTop - view.clientHeight;

/**
 * Keeps the end in view while the reader follows it, and otherwise keeps what they see where it is, whatever is added
 * or removed. The browser's own scroll anchoring would not do: Safari lacks it, and it is off at the very top.
 */
export function useSteadyScroll(reading: Reading) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  // It keeps the height of the content from one look to the next, so that rows that go cannot pull the view up.
  const strut = useRef<HTMLDivElement>(null);
  // Ahead of `reading.isFollowing`, which changes only with the next render.
  const stuck = useRef(true);
  const seen = useRef({ top: 0, height: 0, anchors: [] as { row: HTMLElement; offset: number }[] });

  function remember(view: HTMLElement) {
    const top = view.scrollTop;
    const rows = stuck.current ? [] : ([...(content.current?.children ?? [])] as HTMLElement[]);
    const inView = rows.filter((row) => row.dataset.kind && row.offsetTop + row.offsetHeight > top);
    seen.current = {
      top,
      height: view.clientHeight,
      anchors: inView.slice(0, ANCHORS).map((row) => ({ row, offset: row.offsetTop })),
    };
  }

  const leave = useEffectEvent(() => {
    if (stuck.current) reading.leaveEnd();
    stuck.current = false;
  });

  /** Whether the reader has scrolled up since the last look. A view that grows at its end moves up too. */
  const hasMovedUp = (view: HTMLElement) =>
    view.scrollTop < seen.current.top && view.clientHeight <= seen.current.height && toEnd(view) > AT_END_PX;

  const steady = useEffectEvent(() => {
    const [view, inner] = [scroller.current, content.current];
    if (!view?.clientHeight || !inner || !strut.current) return void (seen.current.height = 0);
    // The event for a scroll comes a frame late.
    if (stuck.current && (hasMovedUp(view) || (toEnd(view) > AT_END_PX && isSelectingIn(view)))) leave();
    const anchor = seen.current.anchors.find(({ row }) => row.isConnected);
    const moved = anchor ? anchor.row.offsetTop - anchor.offset : 0;
    const top = view.scrollTop + moved;
    strut.current.style.height = `${Math.floor(inner.getBoundingClientRect().height)}px`;
    // Setting it for nothing would end a flick.
    if (stuck.current || moved) view.scrollTop = stuck.current ? view.scrollHeight : top;
    if (view.scrollHeight <= view.clientHeight && !reading.hasLater && !reading.loading) reading.follow();
    remember(view);
  });

  const onScroll = useEffectEvent((view: HTMLElement) => {
    const moved = view.scrollTop - seen.current.top;
    if (hasMovedUp(view)) {
      leave();
      if (view.scrollTop < LOAD_AHEAD_PX) reading.loadEarlier();
    } else if (moved > 0 && reading.hasLater) {
      if (toEnd(view) < LOAD_AHEAD_PX) reading.loadLater();
    } else if (moved > 0 && toEnd(view) < BACK_AT_END_PX && !isSelectingIn(view)) {
      stuck.current = true;
      reading.follow();
    }
    // Rows may have changed size since the last look, and that must be made up for first.
    if (stuck.current) remember(view);
    else steady();
  });

  useLayoutEffect(() => {
    stuck.current = reading.isFollowing;
    if (reading.isFollowing) seen.current.top = 0;
  }, [reading.isFollowing]);
  useLayoutEffect(() => steady(), [reading.excerpt, reading.isFollowing]);

  useEffect(() => {
    const [view, inner] = [scroller.current, content.current];
    if (!view || !inner) return;
    // Somebody who opens a row wants to read it from its top.
    const onClick = ({ target }: MouseEvent) => {
      if (target instanceof Element && target.closest("details:not([open]) > summary")) leave();
    };
    const listening = new AbortController();
    view.addEventListener("scroll", () => onScroll(view), { signal: listening.signal });
    view.addEventListener("click", onClick, { signal: listening.signal });
    const resizes = new ResizeObserver(() => steady());
    resizes.observe(view);
    resizes.observe(inner);
    return () => {
      listening.abort();
      resizes.disconnect();
    };
  }, []);

  /** Scrolls a row to the middle, without that counting as the reader's own scrolling. */
  function reveal(row: Element) {
    const view = scroller.current;
    if (!view) return;
    const [box, frame] = [row.getBoundingClientRect(), view.getBoundingClientRect()];
    view.scrollTop += box.top - frame.top - Math.max(16, (frame.height - box.height) / 2);
    remember(view);
    if (toEnd(view) <= AT_END_PX && !reading.hasLater) reading.follow();
  }

  return { scroller, content, strut, reveal };
}
