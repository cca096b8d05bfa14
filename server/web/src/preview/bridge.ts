// What the rest of the app asks of the preview. It loads with the composer, so it imports no code.
import type { Attachment } from "../api/types.ts";

/** A preview that is on screen, or has been. */
export interface ShownPreview {
  chatId: string;
  context(): Attachment | undefined;
  contextSent(): void;
  outlineFile(path: string | undefined): void;
}

let current: ShownPreview | undefined;

/** Returns the way to withdraw it. */
export function offerPreview(preview: ShownPreview) {
  current = preview;
  return () => {
    if (current === preview) current = undefined;
  };
}

const previewOf = (chatId: string) => (current?.chatId === chatId ? current : undefined);

/** The `page` attachment for the next message: the route, the title and any errors that have not been sent. */
export const pageContext = (chatId: string) => previewOf(chatId)?.context();

/** Call once a message has gone with what `pageContext` last returned. */
export const pageContextSent = (chatId: string) => previewOf(chatId)?.contextSent();

/** Outlines what a file draws on the page, until it is called with `undefined`. */
export const outlineFile = (path: string | undefined) => current?.outlineFile(path);
