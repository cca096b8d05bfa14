import { useRef } from "react";
import { newMessageId } from "./draft.ts";

/** Gives a request an id, which stays the same for as long as its content does. Tried again, it then arrives once. */
export function useRetryId() {
  const latest = useRef<{ id: string; json: string }>(undefined);
  return (content: object) => {
    const json = JSON.stringify(content);
    if (latest.current?.json !== json) latest.current = { id: newMessageId(), json };
    return latest.current.id;
  };
}
