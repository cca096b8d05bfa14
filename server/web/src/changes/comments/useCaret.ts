import { useLayoutEffect, useRef } from "react";

/** Where typing goes on when the comment's field is next drawn. */
let wanted: "end" | [from: number, to: number] | undefined;

export const askForCaret = () => void (wanted = "end");

/** A ref for the comment's field, which a new checkpoint can move to other lines in the middle of a word. */
export function useCaret() {
  const field = useRef<HTMLTextAreaElement>(null);

  useLayoutEffect(() => {
    const [element, caret] = [field.current, wanted];
    wanted = undefined;
    if (!element || !caret || (caret !== "end" && document.activeElement !== document.body)) return;
    const [from, to] = caret === "end" ? [element.value.length, element.value.length] : caret;
    element.focus({ preventScroll: true });
    element.setSelectionRange(from, to);
    if (caret === "end") element.parentElement?.scrollIntoView({ block: "nearest" });
  });

  useLayoutEffect(() => {
    const element = field.current;
    return () => {
      if (element && element === document.activeElement) wanted ??= [element.selectionStart, element.selectionEnd];
    };
  }, []);

  return field;
}
