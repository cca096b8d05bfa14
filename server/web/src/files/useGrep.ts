import { useEffect, useState } from "react";
import { api, unwrap } from "../api/client.ts";
import type { Matches } from "../api/types.ts";

const PAUSE_MS = 200;

export interface Pattern {
  q: string;
  case: boolean;
  regex: boolean;
}

/** Searches once typing pauses, and again as the files change. The last answer stays meanwhile. */
export function useGrep(id: string, { q, case: matchesCase, regex }: Pattern, checkpoint: string | undefined) {
  const [result, setResult] = useState<{ data?: Matches; error?: Error }>({});

  useEffect(() => {
    if (!q) return;
    const stale = new AbortController();
    const { signal } = stale;
    const settle = (next: typeof result) => signal.aborted || setResult(next);
    const timer = setTimeout(() => {
      const query = { q, case: matchesCase, regex };
      unwrap(api.GET("/api/v1/chats/{id}/grep", { params: { path: { id }, query }, signal })).then(
        (data) => settle({ data }),
        (error: Error) => settle({ error }),
      );
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [id, q, matchesCase, regex, checkpoint]);

  if (!q && (result.data || result.error)) setResult({});
  return result;
}
