import { Archive } from "lucide-react";
import { agentLabel, useAgents } from "../agents/agents.ts";
import type { Chat, Project } from "../api/types.ts";
import { stateLabel } from "../chat-list/state.tsx";
import { HomeLink } from "../ui/HomeLink.tsx";
import { Problem } from "../ui/Problem.tsx";
import { useAction } from "../ui/useAction.ts";
import { useOpenChat } from "./openChat.ts";
import { archiveChat } from "./requests.ts";

export function ChatHeader({ chat, project }: { chat: Chat; project: Project | undefined }) {
  const { canSteer } = useOpenChat();
  const agent = useAgents().data?.find(({ id }) => id === chat.agent);
  const { run, pending, error } = useAction();
  const facts = [stateLabel(chat), agent ? agentLabel(agent) : chat.agent, project?.name];
  return (
    <header className="chat-header">
      <div className="bar">
        <HomeLink />
        <div className="chat-heading">
          <h1 className="truncate" title={chat.title}>
            {chat.title}
          </h1>
          <p className="truncate" title={chat.branch}>
            {facts.filter(Boolean).join(" · ")}
          </p>
        </div>
        {canSteer && (
          <button
            type="button"
            className="icon-button"
            aria-label="Archive"
            title="Archive"
            disabled={pending}
            onClick={() => run(() => archiveChat(chat.id))}
          >
            <Archive />
          </button>
        )}
      </div>
      <Problem error={error} />
    </header>
  );
}
