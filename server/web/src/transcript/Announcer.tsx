import { useEffect, useRef } from "react";
import { PAUSE_TITLES } from "../chat-list/pauses.ts";
import type { Row, Transcript } from "./model.ts";

const MAX_LENGTH = 2000;
/** Somebody who has been away does not want all that they missed read out. */
const MOST_AT_ONCE = 2;

function toSpeech(row: Row) {
  if (row.kind === "permission") return `The agent asks for permission: ${row.title}`;
  if (row.kind === "question") return `The agent asks: ${row.title}`;
  if (row.kind === "proposed_plan") return "The agent has a plan for you to approve.";
  if (row.kind === "proposal") return `The agent proposes new chats: ${row.chats.map(({ title }) => title).join(", ")}`;
  if (row.kind === "paused") return `Paused. ${PAUSE_TITLES[row.reason]}.`;
  if (row.kind === "failure") return `${row.title}. ${row.reason}`;
  if (row.kind === "landed") return `Landed on ${row.trunk}.`;
  if (row.kind === "landing_failed") return `Nothing was landed. ${row.reason}`;
  if (row.kind === "pull_updated") return `Pull request ${row.pull.number} is up to date.`;
  if (row.kind !== "turn" || row.wasPaused) return undefined;
  if (row.failure !== undefined) return `The turn failed. ${row.failure}`;
  return row.stopped ? "Stopped." : `The agent finished. ${row.reply.replace(/[*`#|]/g, "")}`;
}

/** Tells a screen reader of finished replies and of cards. The log itself is silent: it changes with every word. */
export function Announcer({ transcript }: { transcript: Transcript }) {
  const region = useRef<HTMLDivElement & { ariaNotify?: (text: string) => void }>(null);
  const heard = useRef(transcript.seq);
  const { seq, rows } = transcript.latest.folded;

  useEffect(() => {
    const news = rows.flatMap((row) => (row.seq > heard.current && toSpeech(row)) || []);
    heard.current = seq;
    const text = news
      .slice(-MOST_AT_ONCE)
      .map((each) => each.slice(0, MAX_LENGTH))
      .join("\n");
    if (!text || !region.current) return;
    // Where it exists, this leaves no second copy of the reply for a search of the page to find.
    if (region.current.ariaNotify) region.current.ariaNotify(text);
    else region.current.replaceChildren(text);
  }, [seq, rows]);

  return <div ref={region} className="visually-hidden" aria-live="polite" data-announcer />;
}
