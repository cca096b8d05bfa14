import { firstSeq, lastSeq } from "./excerpt.ts";
import {
  type Excerpt,
  placeOf,
  type Row,
  type RowOf,
  steering,
  type Transcript,
  upNext,
  type Waiting,
} from "./model.ts";

const asRow = (message: Waiting): RowOf<"message"> => ({
  kind: "message",
  seq: message.seq,
  placedAt: message.seq,
  message,
  sent: true,
});

/** The rows of `excerpt`, less what shows above the composer, and with the messages that are about to reach the agent. */
export function shownRows(excerpt: Excerpt, transcript: Transcript, at: number | undefined): Row[] {
  const { cards, turn, turnSeq } = transcript;
  const isDocked = (row: Row) =>
    row.kind === "plan" ? turn && row.seq > turnSeq : cards.some(({ seq }) => seq === row.seq);
  const rows = excerpt.folded.rows.filter((row) => !isDocked(row));
  if (lastSeq(excerpt) >= transcript.seq) {
    const next = upNext(transcript);
    const coming = next
      ? [asRow(next)]
      : steering(transcript).map((message) => ({ ...asRow(message), steering: "on_its_way" as const }));
    return [...rows, ...coming.filter((row) => !rows.some(({ seq }) => seq === row.seq))];
  }
  // A message may have waited for longer than an excerpt lasts. If it is the one asked for, it shows where it was written.
  const sought = excerpt.folded.queue.find(({ seq }) => seq === at);
  return sought ? [...rows, asRow(sought)].sort((a, b) => placeOf(a) - placeOf(b)) : rows;
}

/** The `seq` of the row that the event `at` is part of, or else the one before. */
export function rowAt(rows: Row[], excerpt: Excerpt, at: number | undefined): number | undefined {
  const event = at === undefined ? undefined : excerpt.events[at - firstSeq(excerpt)];
  if (!event) return undefined;
  const before = rows.filter((row) => placeOf(row) <= event.seq);
  return (
    rows.find(({ seq }) => seq === event.seq) ??
    before.findLast((row) => "id" in event && "id" in row && row.id === event.id) ??
    before.at(-1)
  )?.seq;
}
