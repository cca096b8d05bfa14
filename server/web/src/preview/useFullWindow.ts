import { type RefObject, useEffect } from "react";
import { useOverlay } from "../ui/useOverlay.ts";

/** CSS does the covering, because moving a frame would reload it. Back leaves it. */
export function useFullWindow(preview: RefObject<HTMLElement | null>, shown: boolean) {
  const { content, open, close } = useOverlay<true>();
  const isOn = Boolean(content);
  if (isOn && !shown) close();

  useEffect(() => {
    if (!isOn) return;
    const covered: HTMLElement[] = [];
    for (let at = preview.current; at?.parentElement && at !== document.body; at = at.parentElement) {
      const others = at.parentElement.querySelectorAll<HTMLElement>(":scope > :not([inert], [aria-live], dialog)");
      covered.push(...[...others].filter((other) => other !== at));
    }
    for (const element of covered) element.inert = true;
    return () => covered.forEach((element) => (element.inert = false));
  }, [isOn, preview]);

  return { isOn, close, toggle: () => (isOn ? close() : open(true)) };
}
