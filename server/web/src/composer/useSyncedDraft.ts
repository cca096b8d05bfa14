import { useEffect } from "react";
import { reconnecting } from "../shell/connection.ts";
import { useStore } from "../ui/store.ts";
import { readDraft, syncDraft, useDraft } from "./drafts.ts";

/** A draft, kept in step with the person's other devices. `version` is the server's, where a live list tells of it. */
export function useSyncedDraft(key: string, version: number | undefined) {
  const isCutOff = useStore(reconnecting);
  useEffect(() => {
    const known = readDraft(key);
    if (!isCutOff && (known.unsaved || version !== known.version)) syncDraft(key);
  }, [key, version, isCutOff]);

  useEffect(() => {
    const sync = () => syncDraft(key);
    window.addEventListener("focus", sync);
    return () => window.removeEventListener("focus", sync);
  }, [key]);

  return useDraft(key);
}
