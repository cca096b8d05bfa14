import { ArrowUp } from "lucide-react";
import { useOpenChat } from "../../chat/openChat.ts";
import { useSendOnce } from "../../chat/useSendOnce.ts";
import { readDraft } from "../../composer/drafts.ts";
import { ActionButton } from "../../ui/ActionButton.tsx";
import { count } from "../../ui/text.ts";
import { finishWriting, removeComments, useComments } from "./comments.ts";

/** Sends the comments alone. Anything else in the draft stays there. */
export function SendComments() {
  const chat = useOpenChat();
  const total = useComments(chat.id).all.filter(({ text }) => text.trim()).length;
  const sendOnce = useSendOnce();

  async function send() {
    finishWriting(chat.id);
    const attachments = readDraft(chat.id).attachments.filter((each) => each.type === "comment");
    await sendOnce({ text: "", attachments });
    removeComments(chat.id, attachments);
  }

  if (total === 0) return null;
  return (
    <ActionButton action={send}>
      <ArrowUp /> Send {count(total, "comment")}
    </ActionButton>
  );
}
