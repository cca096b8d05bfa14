// Drafts by chat id, or `new`. They are kept in the browser, and on the server for the person's other devices.

import { api, inChat, unwrap } from "../api/client.ts";
import type { Attachment, Message } from "../api/types.ts";
import { token } from "../auth/token.ts";
import { createStore, useStore } from "../ui/store.ts";
import { type Content, type Draft, isEmpty, joined, newMessageId, NO_DRAFT, reconcile } from "./draft.ts";

export { newMessageId };

const PREFIX = "toyon.draft.";
const SAVE_AFTER_MS = 500;
/** Somebody who pauses for less than this is still typing. */
const TYPING_MS = 3000;
const REQUEST_LIMIT_MS = 15_000;

const storedKeys = () => Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
const readStored = (name: string) => JSON.parse(localStorage.getItem(name) ?? "null") as Draft;

const drafts = createStore<Record<string, Draft | undefined>>(
  Object.fromEntries(storedKeys().map((name) => [name.slice(PREFIX.length), readStored(name)])),
);
const timers = new Map<string, ReturnType<typeof setTimeout>>();
const editedAt = new Map<string, number>();
let exchanges = Promise.resolve();

export const readDraft = (key: string) => drafts.get()[key] ?? NO_DRAFT;
export const useDraft = (key: string) => useStore(drafts)[key] ?? NO_DRAFT;

function keep(key: string, draft: Draft) {
  // A form that closes because its person has signed out leaves nothing behind.
  if (!token.get()) return;
  drafts.set({ ...drafts.get(), [key]: draft });
  try {
    if (isEmpty(draft) && !draft.unsaved && !draft.rival) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(draft));
  } catch {
    // Storage is full: the draft still goes to the server.
  }
}

export function changeDraft(key: string, change: (draft: Draft) => Partial<Content>) {
  const draft = readDraft(key);
  keep(key, { ...draft, ...change(draft), id: newMessageId(), unsaved: true });
  editedAt.set(key, Date.now());
  syncDraft(key, SAVE_AFTER_MS);
}

export const editDraft = (key: string, edit: (text: string) => string) =>
  changeDraft(key, ({ text }) => ({ text: edit(text) }));

export const addToDraft = (key: string, more: Content) => changeDraft(key, (draft) => joined(draft, more));

export const attachToDraft = (key: string, attachment: Attachment) =>
  changeDraft(key, (draft) => ({ attachments: joined(draft, { text: "", attachments: [attachment] }).attachments }));

/** Puts a message that was not sent back in the draft. The page that it was written on may have changed since. */
export const takeBack = (key: string, { text, attachments = [] }: Message) =>
  addToDraft(key, { text, attachments: attachments.filter(({ type }) => type !== "page") });

export const dropRival = (key: string) => keep(key, { ...readDraft(key), rival: undefined });

/** Fetches the server's copy, and saves this one if it has changes. */
export function syncDraft(key: string, delay = 0) {
  clearTimeout(timers.get(key));
  // One at a time, so that saves cannot overtake each other. One that fails is made up for by the next.
  const enqueue = () => (exchanges = exchanges.then(() => exchange(key)).catch(() => {}));
  timers.set(key, setTimeout(enqueue, delay));
}

async function exchange(key: string) {
  const request = { ...inChat(key), signal: AbortSignal.timeout(REQUEST_LIMIT_MS) };
  const saved = await unwrap(api.GET("/api/v1/chats/{id}/draft", request));
  const before = readDraft(key);
  const draft = reconcile(before, saved);
  const isTyping = !isEmpty(before) && Date.now() - (editedAt.get(key) ?? 0) < TYPING_MS;
  if (isTyping && draft.id !== before.id) return syncDraft(key, TYPING_MS);
  if (draft !== before) keep(key, draft);
  if (!draft.unsaved) return;

  const body = { text: draft.text, attachments: draft.attachments };
  const { version } = await unwrap(api.PUT("/api/v1/chats/{id}/draft", { ...request, body }));
  const now = drafts.get()[key];
  if (now) keep(key, { ...now, version, unsaved: now.id !== draft.id });
}

function saveAll() {
  for (const [key, draft] of Object.entries(drafts.get())) if (draft?.unsaved) syncDraft(key);
}
window.addEventListener("online", saveAll);
document.addEventListener("visibilitychange", saveAll);

export function forgetDrafts() {
  for (const timer of timers.values()) clearTimeout(timer);
  for (const name of storedKeys()) localStorage.removeItem(name);
  drafts.set({});
}
