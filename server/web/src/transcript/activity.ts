import { isWorking, type Transcript } from "./model.ts";

export const hasOpenCard = (t: Transcript) => t.rows.slice(t.turnStart).some((row) => row.kind === "card" && row.open);

/** What the chat is busy with, in a word or two. */
export function activity(t: Transcript): string | undefined {
  if (t.progress) return t.progress;
  if (t.archive) return t.archive === "requested" ? "Archiving…" : undefined;
  if (t.turn === "stopping") return "Stopping…";
  if (t.turn) return hasOpenCard(t) ? undefined : "Working…";
  if (t.landing) return "Landing…";
  if (t.sync && t.worker !== "failed") return "Syncing with the trunk…";
  if (isWorking(t)) return t.worker === "ready" ? "Working…" : "Starting the container…";
  return undefined;
}
