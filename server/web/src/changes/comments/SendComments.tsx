import { ArrowUp } from "lucide-react";
import { useRef } from "react";
import { useOpenChat } from "../../chat/openChat.ts";
import { sendMessage } from "../../chat/requests.ts";
import { newMessageId, readDraft } from "../../composer/drafts.ts";
import { ActionButton } from "../../ui/ActionButton.tsx";
import { count } from "../../ui/text.ts";
import { finishWriting, removeComments, useComments } from "./comments.ts";

/** Sends the comments alone. Anything else in the draft stays there. */
export function SendComments() {
  const chat = useOpenChat();
  const total = useComments(chat.id).all.filter(({ text }) => text.trim()).length;
  // Kept until the server has the message, so that a retry is safe.
  const attempt = useRef<{ id: string; content: string }>(undefined);

  async function send() {
    finishWriting(chat.id);
    const attachments = readDraft(chat.id).attachments.filter((each) => each.type === "comment");
    const content = JSON.stringify(attachments);
    if (attempt.current?.content !== content) attempt.current = { id: newMessageId(), content };
    await sendMessage(chat.id, { id: attempt.current.id, text: "", attachments });
    attempt.current = undefined;
    removeComments(chat.id, attachments);
    chat.show("chat");
  }

  if (total === 0) return null;
  return (
    <ActionButton action={send}>
      <ArrowUp /> Send {count(total, "comment")}
    </ActionButton>
  );
}
