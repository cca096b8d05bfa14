import { useState } from "react";
import { useRefetched } from "../chat/useRefetched.ts";

/**
 * `useRefetched`, for large answers. A request that is out is left to finish, so that a run of checkpoints cannot
 * starve it, and nothing is fetched again merely because `filesSeq` was undefined for a while.
 */
export function useLatest<T>(fetcher: (id: string) => Promise<T>, id: string, filesSeq: number | undefined) {
  const [asked, setAsked] = useState(filesSeq);
  const { data, error, version } = useRefetched(fetcher, id, asked);
  if (filesSeq !== undefined && filesSeq !== asked && version === asked) setAsked(filesSeq);
  return { data, error, isStale: version !== filesSeq };
}
