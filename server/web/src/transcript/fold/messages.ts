import type { Folded, Waiting } from "../model.ts";

export function queueMessage(t: Folded, message: Waiting) {
  t.proposedPlan = undefined;
  if (!message.replaces && t.paused !== "waiting") t.paused = undefined;
  const index = t.queue.findIndex(({ id }) => id === message.replaces);
  t.queue = index < 0 ? [...t.queue, message] : t.queue.with(index, message);
}

export function withdrawMessage(t: Folded, id: string) {
  t.queue = t.queue.filter((message) => message.id !== id);
}

export function moveMessage(t: Folded, id: string, before: string | null | undefined) {
  const message = t.queue.find((each) => each.id === id);
  if (!message || id === before) return;
  withdrawMessage(t, id);
  const index = t.queue.findIndex((each) => each.id === before);
  t.queue = t.queue.toSpliced(index < 0 ? t.queue.length : index, 0, message);
}

/** Returns the message, if it is among these events. */
export function sendMessage(t: Folded, id: string, steering?: "taken") {
  const message = t.queue.find((each) => each.id === id);
  if (message) place(t, message, true, steering);
  withdrawMessage(t, id);
  return message;
}

export function dropWaitingMessages(t: Folded) {
  for (const message of t.queue.toSorted((a, b) => a.seq - b.seq)) place(t, message, false);
  t.queue = [];
}

function place(t: Folded, message: Waiting, sent: boolean, steering?: "taken") {
  t.rows.push({ kind: "message", seq: message.seq, placedAt: t.seq, message, sent, steering });
}
