import { type RefObject, useEffect, useState } from "react";

export function isSelectingIn(element: Element | null) {
  const selection = getSelection();
  return Boolean(element && selection?.isCollapsed === false && selection.containsNode(element, true));
}

/** `text`, except that it stays as it was while the reader has some of `element` selected: a change would undo that. */
export function useHeldWhileSelected(text: string, element: RefObject<Element | null>) {
  const [held, setHeld] = useState(text);
  useEffect(() => {
    if (held === text) return;
    const catchUp = () => isSelectingIn(element.current) || setHeld(text);
    catchUp();
    document.addEventListener("selectionchange", catchUp);
    return () => document.removeEventListener("selectionchange", catchUp);
  }, [text, held, element]);
  return held;
}
