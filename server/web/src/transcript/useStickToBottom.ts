import { useCallback, useLayoutEffect, useRef, useState } from "react";

const SLACK_PX = 24;

/** Keeps the end of `content` in view as it grows, unless the reader has scrolled up or is selecting text. */
export function useStickToBottom() {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const stuck = useRef(true);
  const [atBottom, setAtBottom] = useState(true);

  const stick = useCallback((value: boolean) => {
    stuck.current = value;
    setAtBottom(value);
  }, []);

  useLayoutEffect(() => {
    const [view, inner] = [scroller.current, content.current];
    if (!view || !inner) return;
    let lastTop = 0;
    const isNearEnd = () => view.scrollHeight - view.scrollTop - view.clientHeight < SLACK_PX;

    const onScroll = () => {
      // Growth also leaves the end out of view. Only moving up says that the reader left.
      if (isNearEnd()) stick(true);
      else if (view.scrollTop < lastTop) stick(false);
      lastTop = view.scrollTop;
    };
    const resizes = new ResizeObserver(() => {
      if (isNearEnd()) return stick(true);
      const selection = getSelection();
      if (selection?.isCollapsed === false && inner.contains(selection.anchorNode)) stick(false);
      if (stuck.current) view.scrollTop = view.scrollHeight;
      lastTop = view.scrollTop;
    });
    // Somebody who opens a row wants to read it from its top.
    const onClick = ({ target }: MouseEvent) => {
      if (target instanceof Element && target.closest("details:not([open]) > summary")) stick(false);
    };

    const listening = new AbortController();
    view.addEventListener("scroll", onScroll, { signal: listening.signal });
    view.addEventListener("click", onClick, { signal: listening.signal });
    resizes.observe(view);
    resizes.observe(inner);
    return () => {
      listening.abort();
      resizes.disconnect();
    };
  }, [stick]);

  const jumpToBottom = useCallback(() => {
    stick(true);
    scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }, [stick]);

  return { scroller, content, atBottom, jumpToBottom };
}
