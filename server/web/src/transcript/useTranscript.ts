import { useEffect, useState } from "react";
import type { LogEvent } from "../api/types.ts";
import { followWithHint } from "../shell/connection.ts";
import { fold } from "./fold/fold.ts";
import { EMPTY, type Transcript } from "./model.ts";

/** Follows a chat's log, and renders at most once a frame however fast events come. */
export function useTranscript(id: string): Transcript {
  const [transcript, setTranscript] = useState(EMPTY);

  useEffect(() => {
    let after = 0;
    let batch: LogEvent[] = [];
    let frame = 0;

    function flush() {
      const events = batch;
      batch = [];
      setTranscript((previous) => fold(previous, events));
    }

    const stop = followWithHint<LogEvent>({
      path: () => `/api/v1/chats/${id}/events?after=${after}`,
      onMessage(event) {
        after = event.seq;
        if (batch.push(event) === 1) frame = requestAnimationFrame(flush);
      },
    });
    return () => {
      stop();
      cancelAnimationFrame(frame);
    };
  }, [id]);

  return transcript;
}
