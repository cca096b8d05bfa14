import { GitMerge } from "lucide-react";
import { api, inChat, unwrap } from "../api/client.ts";
import type { Diff } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { useCommands } from "../commands/useCommands.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { isPressed } from "../ui/keys.ts";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useStore } from "../ui/store.ts";
import { count } from "../ui/text.ts";
import { useAction } from "../ui/useAction.ts";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import type { CommitMessage } from "./useCommitMessage.ts";

interface Props {
  diff: Diff;
  message: CommitMessage;
  /** Whether a turn, a landing or a sync is under way. */
  isBusy: boolean;
  /** Whether `diff` may be out of date. */
  isStale: boolean;
}

export function LandButton({ diff, message, isBusy, isStale }: Props) {
  // The dialog holds on to the diff that it opened with, so only what the person saw can land.
  const dialog = useOverlay<Diff>();
  const typed = useStore(message);
  const canLand = !isBusy && !isStale;
  const open = () => dialog.open(diff);
  useCommands([canLand && { id: "land", title: "Land these changes…", icon: <GitMerge />, run: open }]);
  return (
    <>
      <button
        type="button"
        className="button primary"
        title={isBusy ? "Wait for the work under way to end" : undefined}
        disabled={!canLand}
        onClick={open}
      >
        <GitMerge /> Land
      </button>
      {dialog.content && (
        <LandDialog
          diff={dialog.content}
          message={typed ?? dialog.content.suggested_message}
          onMessage={message.set}
          onClose={dialog.close}
        />
      )}
    </>
  );
}

interface DialogProps {
  diff: Diff;
  message: string;
  onMessage: (message: string) => void;
  onClose: () => void;
}

function LandDialog({ diff, message, onMessage, onClose }: DialogProps) {
  const chat = useOpenChat();
  const isPhone = useIsPhone();
  const { run, pending, error } = useAction();
  const isReady = !pending && message.trim() !== "";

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
        <textarea
          className="field"
          rows={4}
          value={message}
          onChange={(event) => onMessage(event.target.value)}
          onKeyDown={(event) => isReady && isPressed("Mod+Enter", event.nativeEvent) && run(land)}
        />
      </label>
      <Problem error={error} />
      <div className="button-row">
        <button type="button" className="button" onClick={onClose}>
          Cancel
        </button>
        {/* On a phone, starting in the field would raise the keyboard for a message that is usually right. */}
        <button
          type="button"
          className="button primary"
          data-autofocus={isPhone || undefined}
          disabled={!isReady}
          onClick={() => run(land)}
        >
          {pending && <Spinner />}
          Land
        </button>
      </div>
    </Dialog>
  );
}
