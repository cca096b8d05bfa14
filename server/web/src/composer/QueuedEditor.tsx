import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { narrowerOf } from "../agents/modes.tsx";
import { chatList } from "../chat-list/chats.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { sendMessage } from "../chat/requests.ts";
import type { Waiting } from "../transcript/model.ts";
import { isComposing } from "../ui/keys.ts";
import { Problem } from "../ui/Problem.tsx";
import { toast } from "../ui/toast.tsx";
import { useAction } from "../ui/useAction.ts";
import { addToDraft, newMessageId } from "./drafts.ts";
import { GrowingText } from "./GrowingText.tsx";
import { stillMentioned } from "./mentions.ts";
import { isSendKey } from "./typing.ts";

const SAVE_LIMIT_MS = 20_000;

export function QueuedEditor({ message, onClose }: { message: Waiting; onClose: () => void }) {
  const chat = useOpenChat();
  const input = useRef<HTMLTextAreaElement>(null);
  const [edit, setEdit] = useState({ id: "", text: message.text });
  const { run, pending, error } = useAction();

  useEffect(() => {
    input.current?.focus();
    input.current?.setSelectionRange(message.text.length, message.text.length);
  }, [message.text]);

  // This goes when the message leaves the queue, which may be before the edit is saved, or because it was.
  const unsaved = useRef({ text: "", saving: Promise.resolve() as Promise<unknown> });
  useEffect(() => {
    const edited = unsaved.current;
    function rescue() {
      if (!edited.text.trim()) return;
      addToDraft(chat.id, { text: edited.text, attachments: [] });
      toast("Your edit was not saved in time, so its text is in the composer.");
    }
    return () => void edited.saving.then(rescue, rescue);
  }, [chat.id]);

  function write(text: string) {
    unsaved.current.text = text === message.text ? "" : text;
    setEdit({ id: newMessageId(), text });
  }

  function close() {
    unsaved.current.text = "";
    onClose();
  }

  function save() {
    if (pending) return;
    if (edit.text === message.text) return close();
    const attachments = stillMentioned(message.attachments ?? [], message.text, edit.text);
    // The mode may have changed since the message, in events that this tab has not loaded. An edit must not widen it.
    const mode = narrowerOf(message.mode, chatList.get()?.chats.find(({ id }) => id === chat.id)?.mode);
    const body = { ...edit, attachments, mode, options: message.options ?? {}, replaces: message.id };
    const saving = sendMessage(chat.id, body, AbortSignal.timeout(SAVE_LIMIT_MS)).then(close);
    unsaved.current.saving = saving;
    void run(() => saving);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isSendKey(event)) save();
    else if (event.key === "Escape" && !isComposing(event.nativeEvent)) close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <li className="queued-editor">
      <GrowingText
        ref={input}
        className="queued-text"
        aria-label="Queued message"
        value={edit.text}
        readOnly={pending}
        onChange={({ target }) => write(target.value)}
        onKeyDown={onKeyDown}
      />
      <Problem error={error} />
      <div className="button-row">
        <button type="button" className="button quiet" onClick={close}>
          Cancel
        </button>
        <button type="button" className="button" disabled={pending} onClick={save}>
          Save
        </button>
      </div>
    </li>
  );
}
