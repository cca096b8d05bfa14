import { useRef } from "react";
import { newMessageId } from "../composer/drafts.ts";
import { noteSent } from "../composer/sent.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { useOpenChat } from "./openChat.ts";
import { sendMessage } from "./requests.ts";

/** A button that sends a prepared message. */
export function AskAgent({ prompt, onSent, children }: { prompt: string; onSent?: () => void; children: string }) {
  const chat = useOpenChat();
  // Kept until the server has the message, so that a retry is safe.
  const id = useRef<string>(undefined);

  async function ask() {
    id.current ??= newMessageId();
    await sendMessage(chat.id, { id: id.current, text: prompt });
    id.current = undefined;
    noteSent();
    onSent?.();
    chat.showTranscript();
  }

  return chat.canSteer && <ActionButton action={ask}>{children}</ActionButton>;
}
