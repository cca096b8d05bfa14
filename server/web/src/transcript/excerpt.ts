// A long log is never held whole. These functions grow an excerpt at either end, and cut it down at the other.

import type { LogEvent, Page } from "../api/types.ts";
import { parentOf } from "./fold/agent.ts";
import { fold } from "./fold/fold.ts";
import { EMPTY, type Excerpt, type Folded, placeOf, type Transcript, type Waiting } from "./model.ts";

export interface Size {
  rows: number;
  events: number;
}

/** What a chat opens with, and what it is cut back to. */
const LATEST: Size = { rows: 100, events: 2000 };
const LATEST_AT_MOST: Size = { rows: 140, events: 4000 };
const EVENTS_AT_ONCE = 500;

/** Until a turn's end or start shows, events are taken to be from the middle of one. */
const MID_TURN: Folded = { ...EMPTY, turn: "running", hasBegun: true };

export const firstSeq = ({ events, folded }: Excerpt) => events[0]?.seq ?? folded.seq + 1;
export const lastSeq = ({ folded }: Excerpt) => folded.seq;

/** A subagent's rows are folded away in its tool call, where they cost little, and must not push the rest out. */
function outerRows({ rows }: Folded) {
  const calls = new Set(rows.map((row) => row.kind === "tool" && row.id));
  return rows.filter((row) => !calls.has(parentOf(row) ?? ""));
}

export const exceeds = ({ events, folded }: Excerpt, size: Size) =>
  events.length > size.events || outerRows(folded).length > size.rows;

export function excerptOf(waiting: Waiting[], events: LogEvent[]): Excerpt {
  return { waiting, events, folded: fold({ ...(events[0]?.seq === 1 ? EMPTY : MID_TURN), queue: waiting }, events) };
}

const waitingAfter = (queue: Waiting[], events: LogEvent[]) => fold({ ...EMPTY, queue }, events).queue;

export const fromPage = ({ context, events }: Page) => excerptOf(waitingAfter([], context), events);

/** Adds the messages that are not there yet. */
const union = (known: Waiting[], more: Waiting[]) => [
  ...known,
  ...more.filter(({ seq }) => !known.some((each) => each.seq === seq)),
];

/** `earlier` ends just before `later` begins. */
export function join(earlier: Excerpt, later: Excerpt): Excerpt {
  const stillEarlier = later.waiting.filter(({ seq }) => seq < firstSeq(earlier));
  return excerptOf(union(earlier.waiting, stillEarlier), [...earlier.events, ...later.events]);
}

/** Takes in those of `events` that are new. Rows that they do not change stay the same objects. */
export function extend(excerpt: Excerpt, events: LogEvent[]): Excerpt {
  const fresh = events.filter(({ seq }) => seq > lastSeq(excerpt));
  if (fresh.length === 0) return excerpt;
  return { ...excerpt, events: [...excerpt.events, ...fresh], folded: fold(excerpt.folded, fresh) };
}

/** Drops what came before the event `seq`. */
export function startAt(excerpt: Excerpt, seq: number): Excerpt {
  const { waiting, events, folded } = excerpt;
  const cut = seq - firstSeq(excerpt);
  if (cut <= 0) return excerpt;
  return {
    waiting: waitingAfter(waiting, events.slice(0, cut)),
    events: events.slice(cut),
    folded: { ...folded, rows: folded.rows.filter((row) => placeOf(row) >= seq) },
  };
}

/** Drops the event `seq` and what came after. */
export function endBefore(excerpt: Excerpt, seq: number): Excerpt {
  if (seq > lastSeq(excerpt)) return excerpt;
  return excerptOf(excerpt.waiting, excerpt.events.slice(0, Math.max(1, seq - firstSeq(excerpt))));
}

/** Cuts only where a row starts, so that no reply loses its beginning. */
export function keepLast(excerpt: Excerpt, size: Size): Excerpt {
  if (!exceeds(excerpt, size)) return excerpt;
  const byRows = outerRows(excerpt.folded).at(-size.rows);
  const byEvents = excerpt.folded.rows.findLast((row) => placeOf(row) <= lastSeq(excerpt) - size.events);
  return startAt(excerpt, Math.max(...[byRows, byEvents].map((row) => (row ? placeOf(row) : 0))));
}

export function keepFirst(excerpt: Excerpt, size: Size): Excerpt {
  const byRows = outerRows(excerpt.folded)[size.rows];
  const byEvents = excerpt.folded.rows.find((row) => placeOf(row) > firstSeq(excerpt) + size.events);
  return endBefore(excerpt, Math.min(...[byRows, byEvents].map((row) => (row ? placeOf(row) : Infinity))));
}

function transcriptOf(folded: Folded, latest: Excerpt): Transcript {
  // Only a running command's row bears on later events: it says whether it is a landing's.
  return { ...folded, rows: folded.rows.filter((row) => row.kind === "command" && row.state === "running"), latest };
}

export const NO_TRANSCRIPT = transcriptOf(EMPTY, excerptOf([], []));

/** From the latest page. */
export function openTranscript(page: Page): Transcript {
  const folded = fold(fold(EMPTY, page.context), page.events);
  const queue = page.queue.flatMap((id) => folded.queue.find((message) => message.id === id) ?? []);
  return transcriptOf({ ...folded, queue }, keepLast(fromPage(page), LATEST));
}

export function advance(previous: Transcript, events: LogEvent[]): Transcript {
  let transcript = previous;
  for (let index = 0; index < events.length; index += EVENTS_AT_ONCE) {
    const some = events.slice(index, index + EVENTS_AT_ONCE);
    const latest = extend(transcript.latest, some);
    transcript = transcriptOf(
      fold(transcript, some),
      exceeds(latest, LATEST_AT_MOST) ? keepLast(latest, LATEST) : latest,
    );
  }
  return transcript;
}
