// An overlay adds a marked entry to the history, so that Back closes it. Closing it any other way leaves the entry,
// since `history.back()` would race with, and cancel, whatever navigation came next. Back passes over a spent
// entry, unless the next overlay or screen has taken its place.

import type { AroundNavHandler } from "wouter";

/** How to close each, the topmost last. */
const open: (() => void)[] = [];

/** While the current entry is marked: how many such lie on its screen, the address beneath it, and its own. */
let mark: { depth: number; beneath: string; own: string } | undefined;

/** An entry holds a frame's page too. If a spent one were used again, Back would undo where a preview had been since. */
const hasFrame = () => document.querySelector("iframe") !== null;

function readMark() {
  const depth = (history.state as { overlay?: number } | null)?.overlay;
  return depth ? { depth, beneath: location.href, own: location.href } : undefined;
}

function pushMark() {
  history.pushState({ overlay: (mark?.depth ?? 0) + 1 }, "");
  mark = readMark();
}

function keepMarked() {
  if (open.length > 0 && !mark) pushMark();
}

window.addEventListener("popstate", () => {
  const left = mark;
  const steppedDown = left?.beneath === location.href && (readMark()?.depth ?? 0) === left.depth - 1;
  const close = open.pop();
  if (steppedDown && close) history.replaceState(history.state, "", left.own);
  mark = readMark();
  if (close) close();
  else if (steppedDown) history.back();
  keepMarked();
});
mark = readMark();

/** Has Back call `close`, until the returned function is called. */
export function closeOnBack(close: () => void): () => void {
  open.push(close);
  if (!mark || hasFrame()) pushMark();
  return () => {
    if (open.includes(close)) open.splice(open.indexOf(close), 1);
  };
}

/** For the router, so that it and the marks agree. */
export const aroundOverlays: AroundNavHandler = (navigate, to, options) => {
  if (!mark) return navigate(to, options);
  if (options?.replace) {
    navigate(to, { replace: true, state: history.state });
    mark.own = location.href;
    return;
  }
  mark = undefined;
  navigate(to, { ...options, replace: !hasFrame() });
  // For an overlay that outlives the screen beneath it. Most close as they navigate.
  setTimeout(keepMarked);
};
