// A finished comment is an attachment of the chat's draft. The one being written is kept here, through reloads.

import { useMemo } from "react";
import { without } from "../../composer/draft.ts";
import { attachToDraft, changeDraft, useDraft } from "../../composer/drafts.ts";
import { createStore, useStore } from "../../ui/store.ts";
import type { Comment } from "./anchor.ts";
import { askForCaret } from "./useCaret.ts";

const KEY = "toyon.comments";

interface Writing {
  comment: Comment;
  /** The finished comment that this is an edit of. */
  replaces?: Comment;
}

const writings = createStore(JSON.parse(sessionStorage.getItem(KEY) ?? "{}") as Record<string, Writing | undefined>);

function setWriting(chatId: string, writing: Writing | undefined) {
  writings.set({ ...writings.get(), [chatId]: writing });
  try {
    sessionStorage.setItem(KEY, JSON.stringify(writings.get()));
  } catch {
    // Storage is full: it still lasts until a reload.
  }
}

export function useComments(chatId: string) {
  const { attachments } = useDraft(chatId);
  const writing = useStore(writings)[chatId];
  return useMemo(() => {
    const finished = without(attachments, writing?.replaces ? [writing.replaces] : []).filter(
      (each) => each.type === "comment",
    );
    return { all: writing ? [...finished, writing.comment] : finished, beingWritten: writing?.comment };
  }, [attachments, writing]);
}

/** Whatever was being written is finished first, so that it is not lost. */
export function startWriting(chatId: string, writing: Writing) {
  finishWriting(chatId);
  setWriting(chatId, writing);
  askForCaret();
}

export const reviseWriting = (chatId: string, comment: Comment) =>
  setWriting(chatId, { ...writings.get()[chatId], comment });

export const cancelWriting = (chatId: string) => setWriting(chatId, undefined);

export function finishWriting(chatId: string) {
  const writing = writings.get()[chatId];
  const text = writing?.comment.text.trim();
  if (writing && text) {
    if (writing.replaces) removeComments(chatId, [writing.replaces]);
    attachToDraft(chatId, { ...writing.comment, text });
  }
  cancelWriting(chatId);
}

export const removeComments = (chatId: string, comments: Comment[]) =>
  changeDraft(chatId, ({ attachments }) => ({ attachments: without(attachments, comments) }));

export function forgetComments() {
  writings.set({});
  sessionStorage.removeItem(KEY);
}
