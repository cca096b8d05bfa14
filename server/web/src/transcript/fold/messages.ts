import type { EventOf } from "../../api/types.ts";
import { isWorking, type RowOf, type Transcript } from "../model.ts";
import { findRow, updateRow } from "./rows.ts";

export function queueMessage(t: Transcript, { seq, id, by, text }: EventOf<"user_message">) {
  const row: RowOf<"message"> = { kind: "message", seq, id, by: by.name, byId: by.id, text, state: "queued" };
  if (isWorking(t) || t.landing) {
    t.queue = [...t.queue, row];
  } else {
    t.rows.push(row);
    t.upNext = id;
  }
}

export function sendMessage(t: Transcript, id: string) {
  settle(t, "sent", (each) => each === id);
}

export function dropWaitingMessages(t: Transcript) {
  settle(t, "unsent", () => true);
}

function settle(t: Transcript, state: "sent" | "unsent", applies: (id: string) => boolean) {
  if (t.upNext !== undefined && applies(t.upNext)) {
    const row = findRow(t, "message", ({ id }) => id === t.upNext);
    if (row) updateRow(t, row, { state });
    t.upNext = undefined;
  }
  for (const row of t.queue) if (applies(row.id)) t.rows.push({ ...row, state });
  t.queue = t.queue.filter((row) => !applies(row.id));
}
