import { GitMerge } from "lucide-react";
import { useState } from "react";
import { api, inChat, unwrap } from "../api/client.ts";
import type { Diff } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { count } from "../ui/text.ts";
import { useAction } from "../ui/useAction.ts";
import { useOverlay } from "../ui/useOverlay.ts";

export function LandButton({ diff, disabled }: { diff: Diff; disabled: boolean }) {
  // The dialog holds on to the diff that it opened with, so only what the person saw can land.
  const dialog = useOverlay<Diff>();
  return (
    <>
      <button type="button" className="button primary" disabled={disabled} onClick={() => dialog.open(diff)}>
        <GitMerge /> Land
      </button>
      {dialog.content && <LandDialog diff={dialog.content} onClose={dialog.close} />}
    </>
  );
}

function LandDialog({ diff, onClose }: { diff: Diff; onClose: () => void }) {
  const chat = useOpenChat();
  const [message, setMessage] = useState(diff.suggested_message);
  const { run, pending, error } = useAction();

  async function land() {
    await unwrap(
      api.POST("/api/v1/chats/{id}/land", { ...inChat(chat.id), body: { message, checkpoint: diff.checkpoint } }),
    );
    onClose();
    // Progress and the result are in the log, where every device sees them.
    chat.showTranscript();
  }

  return (
    <Dialog title={`Land ${count(diff.files.length, "file")} on ${chat.trunk}`} onClose={onClose}>
      <p>If the project has a check, it runs first, on these changes combined with the latest {chat.trunk}.</p>
      <label>
        Commit message
        <textarea className="field" rows={4} value={message} onChange={(event) => setMessage(event.target.value)} />
      </label>
      <Problem error={error} />
      <div className="button-row">
        <button type="button" className="button" onClick={onClose}>
          Cancel
        </button>
        <button
          type="button"
          className="button primary"
          disabled={pending || !message.trim()}
          onClick={() => run(land)}
        >
          {pending && <Spinner />}
          Land
        </button>
      </div>
    </Dialog>
  );
}
