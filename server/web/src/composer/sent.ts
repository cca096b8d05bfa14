import { type Draft, without } from "./draft.ts";
import { changeDraft, syncDraft } from "./drafts.ts";

const listeners = new Set<() => void>();
let lastCleared: string | undefined;

/** Hears of each message and command that is sent from this tab. Returns the way to stop. */
export function onSent(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function noteSent() {
  for (const listener of listeners) listener();
}

/** Takes what the server now has out of the draft. Whatever was added meanwhile stays. */
export function clearSent(key: string, sent: Draft) {
  // The log and the request's answer both tell of it.
  if (sent.id === lastCleared) return;
  lastCleared = sent.id;
  changeDraft(key, ({ text, attachments }) => ({
    text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
    attachments: without(attachments, sent.attachments),
  }));
  // At once: until then, other devices offer to send it again.
  syncDraft(key);
  noteSent();
}
