import { Archive, ArchiveRestore, GitBranch, Link, Pencil, Search } from "lucide-react";
import { agentLabel, useAgents } from "../agents/agents.ts";
import type { ChatDetail, Project } from "../api/types.ts";
import { StateIcon, stateLabel } from "../chat-list/state.tsx";
import { openPalette } from "../commands/Palette.tsx";
import { useCommands } from "../commands/useCommands.ts";
import { copyText } from "../ui/clipboard.ts";
import { confirm } from "../ui/confirm.tsx";
import { HomeLink } from "../ui/HomeLink.tsx";
import { Menu } from "../ui/Menu.tsx";
import { toast } from "../ui/toast.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { useOpenChat } from "./openChat.ts";
import { chatPath } from "./paths.ts";
import { RenameDialog } from "./RenameDialog.tsx";
import { archiveChat, restoreChat } from "./requests.ts";

const copy = (text: string, what: string) => copyText(text).then(() => toast(`Copied ${what}`));

async function archive({ id, state }: ChatDetail) {
  const isBusy = state !== "idle" && state !== "failed";
  const text = "The agent will be stopped. Its work so far is kept, and you can restore the chat.";
  if (!isBusy || (await confirm({ title: "Archive a chat that is at work?", text, action: "Archive" })))
    await archiveChat(id);
}

export function ChatHeader({ chat, project }: { chat: ChatDetail; project: Project | undefined }) {
  const { canSteer } = useOpenChat();
  const isPhone = useIsPhone();
  const agent = useAgents().data?.find(({ id }) => id === chat.agent);
  const renaming = useOverlay<true>();

  const actions = [
    canSteer && { id: "rename", title: "Rename chat", icon: <Pencil />, run: () => renaming.open(true) },
    { id: "copy-branch", title: "Copy branch name", icon: <GitBranch />, run: () => copy(chat.branch, chat.branch) },
    {
      id: "copy-link",
      title: "Copy link to chat",
      icon: <Link />,
      run: () => copy(location.origin + chatPath(chat.id), "the link"),
    },
    canSteer && { id: "archive", title: "Archive chat", icon: <Archive />, run: () => archive(chat) },
    chat.can_drive &&
      chat.state === "archived" && {
        id: "restore",
        title: "Restore chat",
        icon: <ArchiveRestore />,
        run: () => restoreChat(chat.id),
      },
  ];
  useCommands(actions);

  const facts = [project?.name, agent ? agentLabel(agent) : chat.agent, !isPhone && chat.branch];
  return (
    <header className="bar chat-header">
      <HomeLink />
      <div className="chat-heading">
        <h1 className="truncate" title={chat.title}>
          {chat.title}
        </h1>
        <p title={`${stateLabel(chat)}, on the branch ${chat.branch}`}>
          <StateIcon chat={chat} />
          <span className="truncate">{[stateLabel(chat), ...facts].filter(Boolean).join(" · ")}</span>
        </p>
      </div>
      <Menu
        label="Chat actions"
        items={[
          ...actions,
          "separator",
          isPhone && { title: "Search and commands", icon: <Search />, run: openPalette },
        ]}
      />
      {renaming.content && <RenameDialog chat={chat} onClose={renaming.close} />}
    </header>
  );
}
