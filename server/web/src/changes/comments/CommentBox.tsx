import { Pencil, Trash2 } from "lucide-react";
import { type KeyboardEvent, useRef } from "react";
import { useOpenChat } from "../../chat/openChat.ts";
import { attachToDraft } from "../../composer/drafts.ts";
import { IconButton } from "../../ui/IconButton.tsx";
import { isComposing } from "../../ui/keys.ts";
import { toast } from "../../ui/toast.tsx";
import { type Comment, describeRange, type Place, rangeOf } from "./anchor.ts";
import { cancelWriting, finishWriting, removeComments, reviseWriting, startWriting } from "./comments.ts";
import { useCaret } from "./useCaret.ts";
import { focusLine } from "./useLinePicking.ts";
import "./comments.css";

export interface PlacedComment {
  comment: Comment;
  /** Absent if none of its file is shown. */
  place: Place | undefined;
  isBeingWritten: boolean;
}

export function CommentBox({ comment, place, isBeingWritten }: PlacedComment) {
  const chat = useOpenChat();
  const box = useRef<HTMLFieldSetElement>(null);
  const isAtItsLines = place && !place.isOutdated;
  const lines = describeRange(isAtItsLines ? place : rangeOf(comment));

  function leave(action: (chatId: string) => void) {
    if (place) focusLine(box.current?.closest(".diff-file") ?? null, place);
    action(chat.id);
  }

  function remove() {
    removeComments(chat.id, [comment]);
    toast("Removed the comment", { label: "Undo", run: () => attachToDraft(chat.id, comment) });
  }

  return (
    <fieldset ref={box} className="comment" aria-label={`Comment on ${lines}`}>
      <div className="comment-heading">
        <span className="truncate">
          {place ? "Comment on" : `${comment.path},`} {lines}
          {place?.isOutdated && ", which read"}
        </span>
        {!isBeingWritten && (
          <>
            <IconButton
              label="Edit comment"
              icon={<Pencil />}
              onClick={() => startWriting(chat.id, { comment, replaces: comment })}
            />
            <IconButton label="Remove comment" icon={<Trash2 />} onClick={() => leave(remove)} />
          </>
        )}
      </div>
      {!isAtItsLines && <pre className="comment-quote">{comment.quote}</pre>}
      {isBeingWritten ? <CommentForm comment={comment} onLeave={leave} /> : <p>{comment.text}</p>}
    </fieldset>
  );
}

function CommentForm({ comment, onLeave }: { comment: Comment; onLeave: (action: (chatId: string) => void) => void }) {
  const chat = useOpenChat();
  const field = useCaret();

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent)) return;
    // Escape keeps what was written too: only Cancel throws it away.
    if (event.key !== "Escape" && !(event.key === "Enter" && (event.metaKey || event.ctrlKey))) return;
    event.preventDefault();
    onLeave(finishWriting);
  }

  return (
    <>
      <textarea
        ref={field}
        className="field"
        aria-label="Comment"
        placeholder="What should the agent do here?"
        rows={2}
        value={comment.text}
        onChange={(event) => reviseWriting(chat.id, { ...comment, text: event.target.value })}
        onKeyDown={onKeyDown}
      />
      <div className="button-row">
        <span className="comment-hint" />
        <button type="button" className="button quiet" onClick={() => onLeave(cancelWriting)}>
          Cancel
        </button>
        <button
          type="button"
          className="button primary"
          disabled={!comment.text.trim()}
          onClick={() => onLeave(finishWriting)}
        >
          Add comment
        </button>
      </div>
    </>
  );
}
