import { useMe } from "../../auth/me.ts";
import { useOpenChat } from "../../chat/openChat.ts";
import { editDraft } from "../../composer/drafts.ts";
import type { RowOf } from "../model.ts";

export function MessageRow({ row, waitsInLine }: { row: RowOf<"message">; waitsInLine?: boolean }) {
  const chat = useOpenChat();
  const isUnsent = row.state === "unsent";
  const notes = [row.byId !== useMe().id && row.by, waitsInLine && "Queued", isUnsent && "Not sent"].filter(Boolean);
  const putBack = () => editDraft(chat.id, (draft) => (draft ? `${draft}\n\n${row.text}` : row.text));
  return (
    <div className={waitsInLine || isUnsent ? "message undelivered" : "message"}>
      <p>{row.text}</p>
      {notes.length > 0 && (
        <div className="message-notes">
          {notes.join(" · ")}
          {isUnsent && chat.canSteer && (
            <button type="button" className="text-button" onClick={putBack}>
              Use this text
            </button>
          )}
        </div>
      )}
    </div>
  );
}
