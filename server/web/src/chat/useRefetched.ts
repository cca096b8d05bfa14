import { useEffect, useState } from "react";

const RETRY_MS = 3000;

/**
 * Fetches something about a chat, again whenever `version` changes, and retries until it has it.
 * An undefined `version` fetches nothing.
 * The previous answer stays meanwhile. Nothing is cached, because diffs are large and tickets expire.
 */
export function useRefetched<T>(fetcher: (id: string) => Promise<T>, id: string, version: number | undefined) {
  const [result, setResult] = useState<{ data?: T; version?: number; error?: Error }>({});

  useEffect(() => {
    if (version === undefined) return;
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function load() {
      try {
        const data = await fetcher(id);
        if (wanted) setResult({ data, version });
      } catch (error) {
        if (!wanted) return;
        setResult((previous) => ({ ...previous, error: error as Error }));
        timer = setTimeout(load, RETRY_MS);
      }
    }
    void load();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [fetcher, id, version]);

  return { ...result, isStale: result.version !== version };
}
