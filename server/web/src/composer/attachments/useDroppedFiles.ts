import { useEffect, useState } from "react";
import { uploadFiles } from "./uploads.ts";

/** Attaches files that are dropped anywhere in the window. Returns whether some are being dragged over it. */
export function useDroppedFiles(draftKey: string) {
  const [isDropping, setDropping] = useState(false);

  useEffect(() => {
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDropping(event.type === "dragover");
      if (event.type === "drop") uploadFiles(draftKey, event.dataTransfer.files);
    }
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      window.addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, [draftKey]);

  return isDropping;
}
