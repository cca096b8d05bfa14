import { useState } from "react";
import { api, inChat, unwrap } from "../api/client.ts";
import type { Chat } from "../api/types.ts";
import { FormDialog } from "../ui/FormDialog.tsx";

export function RenameDialog({ chat, onClose }: { chat: Chat; onClose: () => void }) {
  const [title, setTitle] = useState(chat.title);
  return (
    <FormDialog
      title="Rename this chat"
      action="Rename"
      isComplete={Boolean(title.trim())}
      onSubmit={() => unwrap(api.PUT("/api/v1/chats/{id}/title", { ...inChat(chat.id), body: { title } }))}
      onClose={onClose}
    >
      <input
        className="field"
        aria-label="Title"
        value={title}
        onChange={(event) => setTitle(event.target.value)}
        onFocus={(event) => event.target.select()}
      />
    </FormDialog>
  );
}
