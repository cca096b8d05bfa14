import { useOpenChat } from "../../chat/openChat.ts";
import type { Section } from "../items.ts";
import { CommentBox } from "./CommentBox.tsx";
import { useComments } from "./comments.ts";

/** A comment that is being written stays within reach, even if its file has left the diff. */
export function StrayComment({ sections }: { sections: Section[] }) {
  const chat = useOpenChat();
  const { beingWritten: comment } = useComments(chat.id);
  const hasLines = ({ file, parts }: Section) => file.path === comment?.path && parts.length > 0;
  if (!comment || !chat.canSteer || sections.some(hasLines)) return null;
  return (
    <div className="stray-comment">
      <CommentBox comment={comment} place={undefined} isBeingWritten />
    </div>
  );
}
