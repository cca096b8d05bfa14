// An overlay adds a marked entry to the history, so that Back closes it. Closing it any other way leaves the entry,
// since `history.back()` would race with, and cancel, whatever navigation came next. The next overlay or screen
// takes a spent entry's place, and Back passes over it.

import type { AroundNavHandler } from "wouter";

const MARK = "overlay";

/** How to close each, the topmost last. */
const open: (() => void)[] = [];

/** While the marked entry is the current one: the address beneath it, its own, and the history's length. */
let mark: { beneath: string; own: string; length: number } | undefined;

function noteMark() {
  mark = history.state === MARK ? { beneath: location.href, own: location.href, length: history.length } : undefined;
}

function ensureMark() {
  // A preview shares the history, and may have added entries of its own since.
  if (open.length === 0 || mark?.length === history.length) return;
  history.pushState(MARK, "");
  noteMark();
}

window.addEventListener("popstate", () => {
  const left = mark?.beneath === location.href ? mark : undefined;
  const close = open.pop();
  if (left && close) history.replaceState(history.state, "", left.own);
  noteMark();
  if (close) close();
  else if (left && !mark) history.back();
  ensureMark();
});
noteMark();

/** Has Back call `close`, until the returned function is called. */
export function closeOnBack(close: () => void): () => void {
  open.push(close);
  ensureMark();
  return () => {
    if (open.includes(close)) open.splice(open.indexOf(close), 1);
  };
}

/** Keeps the marked entry from ending up beneath a screen. */
export const aroundOverlays: AroundNavHandler = (navigate, to, options) => {
  if (!mark) return navigate(to, options);
  if (options?.replace) {
    navigate(to, { replace: true, state: MARK });
    mark.own = location.href;
    return;
  }
  mark = undefined;
  navigate(to, { ...options, replace: true });
  // For an overlay that outlives the screen beneath it. Most close as they navigate.
  setTimeout(ensureMark);
};
