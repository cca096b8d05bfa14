import { useEffect, useState } from "react";
import { wakeChat } from "./requests.ts";

const RENEW_MS = 60_000;
const RETRY_MS = 5000;

/** Wakes the chat, and keeps it from dozing off under the eyes of whoever is looking at its page. */
export function useWake(id: string, isWanted: boolean, isAsleep: boolean) {
  const [error, setError] = useState<Error>();

  useEffect(() => {
    if (!isWanted) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const over = new AbortController();
    async function wake() {
      clearTimeout(timer);
      if (document.hidden) return;
      const failure = await wakeChat(id).then(
        () => undefined,
        (reason: Error) => reason,
      );
      if (over.signal.aborted) return;
      setError(failure);
      clearTimeout(timer);
      timer = setTimeout(wake, failure ? RETRY_MS : RENEW_MS);
    }
    void wake();
    document.addEventListener("visibilitychange", wake, over);
    return () => {
      over.abort();
      clearTimeout(timer);
    };
  }, [id, isWanted, isAsleep]);

  return error;
}
