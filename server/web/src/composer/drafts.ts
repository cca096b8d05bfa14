import { createStore, useStore } from "../ui/store.ts";

const KEY = "toyon.drafts";

/** The id lasts as long as the text is unchanged, so sending it again after a timeout delivers it once. */
export interface Draft {
  id: string;
  text: string;
}

const drafts = createStore(JSON.parse(sessionStorage.getItem(KEY) ?? "{}") as Record<string, Draft | undefined>);
drafts.subscribe(() => {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(drafts.get()));
  } catch {
    // Storage is full: the drafts still last until a reload.
  }
});

/** Not `crypto.randomUUID`, which plain-HTTP origins lack. */
export const newMessageId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const useDraft = (key: string) => useStore(drafts)[key];

export function editDraft(key: string, edit: (text: string) => string) {
  const text = edit(drafts.get()[key]?.text ?? "");
  drafts.set({ ...drafts.get(), [key]: text ? { id: newMessageId(), text } : undefined });
}

export const forgetDrafts = () => drafts.set({});
