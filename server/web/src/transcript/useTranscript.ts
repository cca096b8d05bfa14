import { useEffect, useMemo, useRef, useState } from "react";
import type { LogEvent } from "../api/types.ts";
import { chatList } from "../chat-list/chats.ts";
import { useRefetched } from "../chat/useRefetched.ts";
import { followWithHint } from "../shell/connection.ts";
import { advance, NO_TRANSCRIPT, openTranscript } from "./excerpt.ts";
import type { Transcript } from "./model.ts";
import { fetchLatestPage, fetchPage } from "./requests.ts";

/** As often as reading needs, however fast events come. */
const RENDER_EVERY_MS = 40;
/** After this long without an event, the copy for reading offline is brought up to date. */
const QUIET_MS = 1500;
/** With more events than this to catch up on, the latest page is quicker. */
const FAR_BEHIND = 5000;
const JUMP_LIMIT_MS = 10_000;

/**
 * Opens a chat's log on its latest page, and follows it from there. Until then `seq` is 0, and `error` may say why.
 * Others see whoever follows a log as watching it, so it is followed only while it `isShown`.
 */
export function useTranscript(id: string, isShown = true): Transcript & { error?: Error } {
  const { data: page, error } = useRefetched(fetchLatestPage, id, 0);
  const opened = useMemo(() => page && openTranscript(page), [page]);
  const [followed, setFollowed] = useState<Transcript>();
  const reached = useRef<Transcript>(undefined);

  useEffect(() => {
    if (!opened || !isShown) return;
    let transcript = reached.current ?? opened;
    let after = transcript.seq;
    let batch: LogEvent[] = [];
    let renderTimer: ReturnType<typeof setTimeout> | undefined;
    let quietTimer: ReturnType<typeof setTimeout> | undefined;

    function flush() {
      transcript = advance(transcript, batch);
      batch = [];
      reached.current = transcript;
      setFollowed(transcript);
      clearTimeout(quietTimer);
      if (!transcript.turn || transcript.cards.length > 0)
        quietTimer = setTimeout(() => fetchLatestPage(id).catch(() => {}), QUIET_MS);
    }

    const follow = () =>
      followWithHint<LogEvent>({
        path: () => `/api/v1/chats/${id}/events?after=${after}`,
        // It is refused once the chat is no longer shared, which the list takes a moment to find out.
        quietFailures: 3,
        onMessage(event) {
          after = event.seq;
          if (batch.push(event) === 1) renderTimer = setTimeout(flush, RENDER_EVERY_MS);
        },
      });
    // Undefined during a jump.
    let stop: (() => void) | undefined = follow();
    const closing = new AbortController();

    async function jumpIfFarBehind() {
      const listed = chatList.get()?.chats.find((chat) => chat.id === id);
      if (!stop || !listed || listed.last_seq - after <= FAR_BEHIND) return;
      stop();
      stop = undefined;
      const signal = AbortSignal.any([closing.signal, AbortSignal.timeout(JUMP_LIMIT_MS)]);
      // If this fails, the stream still gets there.
      const latest = await fetchPage(id, {}, signal).catch(() => undefined);
      if (closing.signal.aborted) return;
      if (latest) {
        [transcript, after, batch] = [openTranscript(latest), latest.last_seq, []];
        flush();
      }
      stop = follow();
    }
    const unsubscribe = chatList.subscribe(() => void jumpIfFarBehind());

    return () => {
      unsubscribe();
      closing.abort();
      stop?.();
      clearTimeout(renderTimer);
    };
  }, [id, opened, isShown]);

  return followed ?? opened ?? { ...NO_TRANSCRIPT, error };
}
