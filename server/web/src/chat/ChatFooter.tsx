import { Square } from "lucide-react";
import { useAgents } from "../agents/agents.ts";
import type { ChatDetail } from "../api/types.ts";
import { Composer } from "../composer/Composer.tsx";
import { isWorking, type Transcript } from "../transcript/model.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Problem } from "../ui/Problem.tsx";
import { useAction } from "../ui/useAction.ts";
import { restoreChat, sendMessage, stopChat } from "./requests.ts";

/** The composer, or why there is none. */
export function ChatFooter({ chat, transcript }: { chat: ChatDetail; transcript: Transcript }) {
  const agent = useAgents().data?.find(({ id }) => id === chat.agent);
  const stopping = useAction();

  if (transcript.archive === "requested") return null;
  if (transcript.archive === "done") {
    return (
      <div className="chat-footer closed">
        <p>This chat is archived. Its work is kept.</p>
        {chat.can_drive && <ActionButton action={() => restoreChat(chat.id)}>Restore</ActionButton>}
      </div>
    );
  }
  if (!chat.can_drive) {
    return (
      <div className="chat-footer closed">
        <p>You can follow {chat.owner}’s chat, but not steer it.</p>
      </div>
    );
  }

  const working = isWorking(transcript);
  const stop = (
    <button
      type="button"
      className="button stop"
      disabled={stopping.pending}
      onClick={() => stopping.run(() => stopChat(chat.id))}
    >
      <Square /> Stop
    </button>
  );
  return (
    <div className="chat-footer">
      {working && <Problem error={stopping.error} />}
      <Composer
        draftKey={chat.id}
        placeholder={working ? "Queue a follow-up" : "Ask for a change"}
        modes={agent?.modes ?? []}
        usualMode={chat.mode}
        onSend={(message, signal) => sendMessage(chat.id, message, signal)}
        actions={working && stop}
      />
    </div>
  );
}
