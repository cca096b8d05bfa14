import { isWorking, type Transcript } from "./model.ts";

/** What the chat is busy with, in a word or two. */
export function activity(t: Transcript): string | undefined {
  if (t.progress) return t.progress;
  if (t.archive) return t.archive === "requested" ? "Archiving…" : undefined;
  if (t.turn === "stopping") return t.paused ? "Pausing…" : "Stopping…";
  if (t.turn) return t.cards.length > 0 ? undefined : "Working…";
  // The bar above the composer tells of it.
  if (t.landing) return undefined;
  if (t.sync && t.worker !== "failed") return "Syncing with the trunk…";
  if (isWorking(t) && t.worker !== "ready") return "Starting the container…";
  return t.queue.length > 0 && !t.paused ? "Working…" : undefined;
}
