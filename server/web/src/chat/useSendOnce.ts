import { useRef } from "react";
import type { NewMessage } from "../api/types.ts";
import { newMessageId } from "../composer/draft.ts";
import { noteSent } from "../composer/sent.ts";
import { useOpenChat } from "./openChat.ts";
import { sendMessage } from "./requests.ts";

const SEND_LIMIT_MS = 20_000;

/** Sends a message that is not the draft, and shows it. The same one tried again after a failure arrives once. */
export function useSendOnce() {
  const chat = useOpenChat();
  const unconfirmed = useRef<{ id: string; content: string }>(undefined);
  return async (message: Pick<NewMessage, "text" | "attachments">) => {
    const content = JSON.stringify(message);
    if (unconfirmed.current?.content !== content) unconfirmed.current = { id: newMessageId(), content };
    await sendMessage(chat.id, { ...message, id: unconfirmed.current.id }, AbortSignal.timeout(SEND_LIMIT_MS));
    unconfirmed.current = undefined;
    noteSent();
    chat.showTranscript();
  };
}
