import { useEffect } from "react";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Toyon`;
    return () => void (document.title = "Toyon");
  }, [title]);
}
