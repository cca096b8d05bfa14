import { useRef, useState } from "react";
import { exceeds, extend, firstSeq, fromPage, join, keepFirst, keepLast, lastSeq, type Size } from "./excerpt.ts";
import type { Excerpt } from "./model.ts";
import { fetchPage } from "./requests.ts";

const AT_MOST: Size = { rows: 450, events: 16_000 };
const STEP: Size = { rows: 120, events: 2000 };

type Load = "earlier" | "later" | "around";

/**
 * The part of the log to show. It is `latest`, which loses rows at its start as it grows, until the reader leaves its
 * end. From then on they have an excerpt of their own, which loses rows only where they are not.
 */
export function useExcerpt(chatId: string, latest: Excerpt) {
  const [own, setOwn] = useState<Excerpt>();
  const [isFollowing, setFollowing] = useState(true);
  const [loading, setLoading] = useState<Load>();
  const [failure, setFailure] = useState<{ load: Load; error: Error }>();
  const request = useRef<AbortController>(undefined);

  if (own && lastSeq(own) < lastSeq(latest)) {
    if (firstSeq(latest) <= lastSeq(own) + 1 && !exceeds(own, AT_MOST)) setOwn(extend(own, latest.events));
    else if (isFollowing) setOwn(undefined);
  }
  const excerpt = own ?? latest;
  const hasEarlier = firstSeq(excerpt) > 1;
  const hasLater = lastSeq(excerpt) < lastSeq(latest);

  function leaveEnd() {
    setOwn((current) => current ?? latest);
    setFollowing(false);
  }

  function cancel() {
    request.current?.abort();
    request.current = undefined;
    setLoading(undefined);
    setFailure(undefined);
  }

  type Read = (bounds: { before: number } | { after: number }) => Promise<Excerpt>;
  async function load(kind: Load, change: (read: Read) => Promise<(current: Excerpt) => Excerpt>) {
    cancel();
    const { signal } = (request.current = new AbortController());
    setLoading(kind);
    try {
      const apply = await change(async (bounds) => fromPage(await fetchPage(chatId, bounds, signal)));
      if (signal.aborted) return;
      cancel();
      setOwn((current) => apply(current ?? excerpt));
      setFollowing(false);
    } catch (error) {
      if (signal.aborted) return;
      cancel();
      setFailure({ load: kind, error: error as Error });
    }
  }

  function loadEarlier() {
    if (!hasEarlier || request.current) return;
    leaveEnd();
    void load("earlier", async (read) => {
      const earlier = keepLast(await read({ before: firstSeq(excerpt) }), STEP);
      return (current) =>
        lastSeq(earlier) + 1 === firstSeq(current) ? keepFirst(join(earlier, current), AT_MOST) : current;
    });
  }

  function loadLater() {
    if (!hasLater || request.current) return;
    void load("later", async (read) => {
      const later = keepFirst(await read({ after: lastSeq(excerpt) }), STEP);
      return (current) =>
        lastSeq(current) + 1 === firstSeq(later) ? keepLast(join(current, later), AT_MOST) : current;
    });
  }

  function loadAround(seq: number) {
    if (seq >= firstSeq(excerpt) && seq <= lastSeq(excerpt)) {
      cancel();
      return leaveEnd();
    }
    void load("around", async (read) => {
      const [earlier, later] = await Promise.all([read({ before: seq + 1 }), read({ after: seq })]);
      return () => join(keepLast(earlier, STEP), keepFirst(later, STEP));
    });
  }

  function showLatest() {
    cancel();
    setOwn(undefined);
    setFollowing(true);
  }

  return {
    excerpt,
    hasEarlier,
    hasLater,
    isFollowing,
    loading,
    failure,
    leaveEnd,
    follow: () => setFollowing(true),
    loadEarlier,
    loadLater,
    loadAround,
    showLatest,
  };
}

export type Reading = ReturnType<typeof useExcerpt>;
