import { useEffect, useState } from "react";

const OVERLAY = "overlay";

/** What an overlay shows, if it is open. It has a history entry of its own, so that Back closes it. */
export function useOverlay<Content>() {
  const [content, setContent] = useState<Content>();

  useEffect(() => {
    const onBack = () => setContent(undefined);
    window.addEventListener("popstate", onBack);
    return () => window.removeEventListener("popstate", onBack);
  }, []);

  return {
    content,
    open(next: Content) {
      history.pushState(OVERLAY, "");
      setContent(next);
    },
    close() {
      if (history.state === OVERLAY) history.back();
      setContent(undefined);
    },
  };
}
