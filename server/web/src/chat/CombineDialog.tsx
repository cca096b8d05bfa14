import { useState } from "react";
import { agentLabel, useAgents } from "../agents/agents.ts";
import { api, inChat, unwrap } from "../api/client.ts";
import type { Chat } from "../api/types.ts";
import { useChats } from "../chat-list/chats.ts";
import { stateLabel } from "../chat-list/state.tsx";
import { LineCounts } from "../diff/LineCounts.tsx";
import { ChoiceList } from "../ui/ChoiceList.tsx";
import { FormDialog } from "../ui/FormDialog.tsx";
import { count } from "../ui/text.ts";

export function CombineDialog({ chat, onClose }: { chat: Chat; onClose: () => void }) {
  const agents = useAgents().data;
  const [chosen, choose] = useState<string>();
  const isRival = ({ group }: Chat) => Number(Boolean(group) && group === chat.group);
  // Not by activity, which would move a row from under a finger.
  const others = (useChats() ?? [])
    .filter(({ id, project, changes }) => id !== chat.id && project === chat.project && changes.files > 0)
    .sort((a, b) => isRival(b) - isRival(a) || a.title.localeCompare(b.title) || a.id.localeCompare(b.id));
  const from = others.find(({ id }) => id === chosen)?.id;

  function describe(other: Chat) {
    const agent = agents?.find(({ id }) => id === other.agent);
    const facts = [agent ? agentLabel(agent) : other.agent, stateLabel(other), count(other.changes.files, "file")];
    return (
      <>
        <span className="truncate">{facts.join(" · ")}</span>
        <LineCounts {...other.changes} />
      </>
    );
  }

  return (
    <FormDialog
      title="Combine with another chat"
      action="Bring in its changes"
      isComplete={Boolean(from)}
      onSubmit={() => from && unwrap(api.POST("/api/v1/chats/{id}/combine", { ...inChat(chat.id), body: { from } }))}
      onClose={onClose}
    >
      <p className="tone-muted">
        {others.length > 0
          ? "Its changes are merged into this chat’s files, with any conflicts marked. That chat stays as it is."
          : "No other chat of this project has changes."}
      </p>
      {others.length > 0 && (
        <ChoiceList
          label="Chat"
          options={others.map((other) => ({ value: other.id, text: other.title, detail: describe(other) }))}
          value={from}
          onChange={choose}
        />
      )}
    </FormDialog>
  );
}
