import { ArrowDown } from "lucide-react";
import { useEffect, useState } from "react";
import { useMe } from "../auth/me.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { activity, hasOpenCard } from "./activity.ts";
import type { Transcript } from "./model.ts";
import { MessageRow } from "./rows/MessageRow.tsx";
import { RowView } from "./rows/RowView.tsx";
import { useStickToBottom } from "./useStickToBottom.ts";
import "./transcript.css";

/** A long chat opens on this many rows. */
const PAGE = 150;

export function TranscriptView({ transcript }: { transcript: Transcript }) {
  const { rows, queue, offer } = transcript;
  const { scroller, content, atBottom, jumpToBottom } = useStickToBottom();
  const [first, setFirst] = useState(Math.max(0, rows.length - PAGE));
  const doing = activity(transcript);

  // Somebody who has just sent a message wants to see it.
  const me = useMe();
  const latest = queue.at(-1) ?? rows.findLast((row) => row.kind === "message");
  const myLatest = latest?.byId === me.id ? latest.id : undefined;
  useEffect(() => {
    if (myLatest) jumpToBottom();
  }, [myLatest, jumpToBottom]);

  // A screen reader should hear a reply once it is whole, not word by word.
  const isStreaming = Boolean(transcript.turn) && !hasOpenCard(transcript);
  return (
    <div className="transcript">
      <div ref={scroller} className="scroller">
        <div ref={content} className="transcript-rows" role="log" aria-label="Transcript" aria-busy={isStreaming}>
          {first > 0 && (
            <button type="button" className="button quiet" onClick={() => setFirst(Math.max(0, first - PAGE))}>
              Show earlier
            </button>
          )}
          {rows.slice(first).map((row) => (
            <RowView key={row.seq} row={row} offering={row.seq === offer && !transcript.sync} />
          ))}
          {doing && (
            <p className="line">
              <Spinner /> {doing}
            </p>
          )}
          {queue.map((row) => (
            <MessageRow key={row.seq} row={row} waitsInLine />
          ))}
        </div>
      </div>
      {!atBottom && (
        <button
          type="button"
          className="icon-button jump-to-latest"
          aria-label="Jump to the latest"
          onClick={jumpToBottom}
        >
          <ArrowDown />
        </button>
      )}
    </div>
  );
}
