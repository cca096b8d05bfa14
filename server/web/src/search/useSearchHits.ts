import { useEffect, useState } from "react";
import { api, unwrap } from "../api/client.ts";
import type { SearchHit } from "../api/types.ts";

const PAUSE_MS = 150;
const SHORTEST = 2;

/** Searches every chat once typing pauses. The previous hits stay meanwhile. */
export function useSearchHits(q: string): { hits: SearchHit[]; error?: Error; pending: boolean } {
  const [found, setFound] = useState<{ q: string; hits: SearchHit[]; error?: Error }>({ q: "", hits: [] });
  const isWorthIt = q.replaceAll('"', "").trim().length >= SHORTEST;

  useEffect(() => {
    if (!isWorthIt) return;
    const request = new AbortController();
    const { signal } = request;
    const search = () =>
      unwrap(api.GET("/api/v1/search", { params: { query: { q } }, signal })).then(
        (hits) => signal.aborted || setFound({ q, hits }),
        (error: Error) => signal.aborted || setFound({ q, hits: [], error }),
      );
    const timer = setTimeout(search, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      request.abort();
    };
  }, [q, isWorthIt]);

  return isWorthIt ? { ...found, pending: found.q !== q } : { hits: [], pending: false };
}
