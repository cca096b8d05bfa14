import { ArrowDown, ArrowUp, Paperclip, Pencil, X } from "lucide-react";
import { useState } from "react";
import { useOpenChat } from "../chat/openChat.ts";
import { isCarryOn, isHandover, steering, type Transcript, upNext, type Waiting } from "../transcript/model.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { count, stripEscapes } from "../ui/text.ts";
import { attempt, toast } from "../ui/toast.tsx";
import { takeBack } from "./drafts.ts";
import { QueuedEditor } from "./QueuedEditor.tsx";
import { moveQueued, withdrawQueued } from "./requests.ts";
import "./queue.css";

/** The messages that wait behind other work. */
export function Queue({ transcript }: { transcript: Transcript }) {
  const inTranscript = [upNext(transcript), ...steering(transcript)];
  const queue = transcript.queue.filter(
    (message) => !inTranscript.includes(message) && !isCarryOn(message) && !isHandover(message),
  );
  if (queue.length === 0) return null;
  return (
    <section className="queue" aria-label="Queued messages">
      <h2>{queue.length} queued</h2>
      <ol>
        {queue.map((message) => (
          <Queued key={message.id} message={message} queue={queue} />
        ))}
      </ol>
    </section>
  );
}

function Queued({ message, queue }: { message: Waiting; queue: Waiting[] }) {
  const chat = useOpenChat();
  const [isEditing, setEditing] = useState(false);
  if (isEditing) return <QueuedEditor message={message} onClose={() => setEditing(false)} />;

  const index = queue.indexOf(message);
  const attached = message.attachments?.filter(({ type }) => type !== "page").length ?? 0;
  // Not `disabled`, which would take the focus from a message that has just reached the end.
  const move = (isPossible: boolean, before: Waiting | undefined) => ({
    "aria-disabled": !isPossible,
    onClick: () => isPossible && attempt(() => moveQueued(chat.id, message.id, before?.id)),
  });
  async function withdraw() {
    await withdrawQueued(chat.id, message.id);
    toast("The message was withdrawn.", { label: "Use its text", run: () => takeBack(chat.id, message) });
  }

  return (
    <li>
      <p className="truncate" title={message.text}>
        {stripEscapes(message.text) || count(attached, "attachment")}
      </p>
      {attached > 0 && <Paperclip aria-label={count(attached, "attachment")} />}
      {chat.canSteer && queue.length > 1 && (
        <>
          <IconButton label="Move up" icon={<ArrowUp />} {...move(index > 0, queue[index - 1])} />
          <IconButton label="Move down" icon={<ArrowDown />} {...move(index < queue.length - 1, queue[index + 2])} />
        </>
      )}
      {chat.canSteer && (
        <>
          <IconButton label="Edit" icon={<Pencil />} onClick={() => setEditing(true)} />
          <IconButton label="Withdraw" icon={<X />} onClick={() => attempt(withdraw)} />
        </>
      )}
    </li>
  );
}
