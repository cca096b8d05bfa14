import { useEffect } from "react";
import useSWRInfinite from "swr/infinite";

/** As the server cuts them. */
const PAGE = 100;

/** A list that is fetched a page at a time, and afresh whenever `version` changes to something defined. */
export function usePages<Entry>(
  key: unknown[],
  fetchPage: (skip: number) => Promise<Entry[]>,
  version: string | undefined,
) {
  const { data, error, size, setSize, mutate } = useSWRInfinite(
    (page) => ({ key, page }),
    ({ page }) => fetchPage(page * PAGE),
  );
  useEffect(() => {
    if (version !== undefined) void mutate();
  }, [version, mutate]);
  return {
    entries: data?.flat(),
    error: error as Error | undefined,
    showMore: data?.at(-1)?.length === PAGE ? () => setSize(Math.min(size, data.length) + 1) : undefined,
  };
}
