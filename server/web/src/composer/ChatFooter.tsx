import { Square } from "lucide-react";
import { useEffect } from "react";
import { useAgents } from "../agents/agents.ts";
import type { ChatDetail } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { isOfferedTo } from "../chat-list/groups.ts";
import { restoreChat, sendMessage, stopChat } from "../chat/requests.ts";
import { useCommands } from "../commands/useCommands.ts";
import { QueueBar } from "../landing/QueueBar.tsx";
import { PullBar } from "../pulls/PullBar.tsx";
import { OfferBar } from "../sharing/OfferBar.tsx";
import { PayerNote } from "../sharing/PayerNote.tsx";
import { isWorking, type Transcript } from "../transcript/model.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { attempt } from "../ui/toast.tsx";
import { Composer } from "./Composer.tsx";
import { ContextMeter } from "./ContextMeter.tsx";
import { isEmpty } from "./draft.ts";
import { readDraft } from "./drafts.ts";
import { Holdup } from "./Holdup.tsx";
import { Queue } from "./Queue.tsx";
import { setMode } from "./requests.ts";
import { clearSent } from "./sent.ts";

const STOP_SHORTCUT = "Mod+.";

interface Props {
  chat: ChatDetail;
  transcript: Transcript;
}

/** The queue and the composer, or why there is none. */
export function ChatFooter({ chat, transcript }: Props) {
  const me = useMe().id;
  if (transcript.archive === "requested") return null;
  return (
    <div className="chat-footer">
      {transcript.landing ? (
        <QueueBar chat={chat} landing={transcript.landing} />
      ) : (
        chat.pull?.state === "open" && <PullBar pull={chat.pull} />
      )}
      {!transcript.archive && <Holdup chat={chat} />}
      {isOfferedTo(chat, me) && <OfferBar chat={chat} />}
      <Queue transcript={transcript} />
      {transcript.archive ? (
        <div className="no-composer">
          <p>This chat is archived. Its work is kept.</p>
          {chat.can_drive && <ActionButton action={() => restoreChat(chat.id)}>Restore</ActionButton>}
        </div>
      ) : chat.can_drive ? (
        <>
          <PayerNote chat={chat} />
          <ChatComposer chat={chat} transcript={transcript} />
        </>
      ) : (
        <p className="no-composer">You can follow {chat.owner}’s chat, but not steer it.</p>
      )}
    </div>
  );
}

function ChatComposer({ chat, transcript }: Props) {
  const agent = useAgents().data?.find(({ id }) => id === chat.agent);
  const { offers, filesSeq, queue, latest, context, proposedPlan } = transcript;
  const reachesTurn = transcript.turn === "running" && Boolean(agent?.steers);
  const working = isWorking(transcript);
  const stop = () => stopChat(chat.id);
  useCommands([
    working && { id: "stop", title: "Stop the agent", icon: <Square />, shortcut: STOP_SHORTCUT, run: stop },
  ]);

  // A message may arrive although its sender never hears so.
  useEffect(() => {
    const draft = readDraft(chat.id);
    if (isEmpty(draft)) return;
    const messages = [...queue, ...latest.folded.rows.flatMap((row) => (row.kind === "message" ? [row.message] : []))];
    if (messages.some(({ id }) => id === draft.id)) clearSent(chat.id, draft);
  }, [chat.id, queue, latest]);

  function placeholder() {
    if (reachesTurn) return "Steer the agent as it works";
    if (working || chat.pause?.reason === "waiting") return "Queue a follow-up";
    return proposedPlan ? "Say what to change in the plan" : `Message ${agent?.name ?? chat.agent}`;
  }

  return (
    <Composer
      draftKey={chat.id}
      placeholder={placeholder()}
      project={chat.project}
      agent={chat.agent}
      modes={agent?.modes ?? []}
      usualMode={chat.mode}
      chat={{
        offers,
        filesSeq,
        options: chat.options,
        draftVersion: chat.draft_version,
        reachesTurn,
        setMode: (mode) => setMode(chat.id, mode),
      }}
      onSend={(message, signal) => sendMessage(chat.id, message, signal)}
      actions={
        <>
          {context && <ContextMeter {...context} />}
          {working && (
            <IconButton
              className="stop"
              label="Stop"
              icon={<Square />}
              shortcut={STOP_SHORTCUT}
              onClick={() => attempt(stop)}
            />
          )}
        </>
      }
    />
  );
}
