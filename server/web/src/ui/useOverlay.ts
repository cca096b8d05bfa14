import { useCallback, useEffect, useState } from "react";
import { closeOnBack } from "./overlays.ts";

/** What an overlay shows, if it is open. Back closes it. */
export function useOverlay<Content>() {
  const [content, open] = useState<Content>();
  const close = useCallback(() => open(undefined), []);
  const isOpen = content !== undefined;
  useEffect(() => (isOpen ? closeOnBack(() => close()) : undefined), [isOpen, close]);
  return { content, open: open as (content: Content) => void, close };
}
