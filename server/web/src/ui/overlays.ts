// While anything is open over the screen, the history has one entry more, so that Back closes it.

import type { AroundNavHandler } from "wouter";

const MARK = "overlay";
const BACK_LIMIT_MS = 500;

/** How to close each, the topmost last. */
const open: (() => void)[] = [];
/** While the extra entry is being taken away, what to do once it has gone. */
let afterBack: (() => void)[] | undefined;
let backTimer: ReturnType<typeof setTimeout> | undefined;

const isMarked = () => history.state === MARK;

function settle() {
  if (afterBack) return;
  if (open.length > 0 && !isMarked()) history.pushState(MARK, "");
  if (open.length === 0 && isMarked()) goBack([]);
}

function goBack(then: (() => void)[]) {
  afterBack = then;
  history.back();
  // A preview shares the history. If it has navigated meanwhile, the step is taken there, unannounced.
  backTimer = setTimeout(() => {
    history.replaceState(null, "");
    onBack();
  }, BACK_LIMIT_MS);
}

function onBack() {
  clearTimeout(backTimer);
  const waiting = afterBack;
  afterBack = undefined;
  if (waiting) for (const step of waiting) step();
  else open.pop()?.();
  settle();
}

window.addEventListener("popstate", onBack);
// Nothing is open after a reload.
if (isMarked()) history.replaceState(null, "");

/** Has Back call `close`, until the returned function is called. */
export function closeOnBack(close: () => void): () => void {
  open.push(close);
  settle();
  return () => {
    if (open.includes(close)) open.splice(open.indexOf(close), 1);
    // One overlay often gives way to another, or to another screen.
    setTimeout(settle);
  };
}

/** Keeps the extra entry from ending up beneath a screen. */
export const aroundOverlays: AroundNavHandler = (navigate, to, options) => {
  const go = () => navigate(to, options);
  if (afterBack) return void afterBack.push(go);
  if (!isMarked()) return go();
  if (options?.replace) return goBack([go]);
  navigate(to, { ...options, replace: true });
  setTimeout(settle);
};
