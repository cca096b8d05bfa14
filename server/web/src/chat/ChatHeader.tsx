import {
  Archive,
  ArchiveRestore,
  CircleCheck,
  Coins,
  Columns2,
  Download,
  GitBranch,
  GitMerge,
  GitPullRequest,
  Handshake,
  Link,
  Lock,
  Pencil,
  RefreshCw,
  Search,
  Share2,
  Users,
} from "lucide-react";
import { useLocation } from "wouter";
import { agentLabel, useAgents } from "../agents/agents.ts";
import type { ChatDetail, Project } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { StateIcon, stateLabel } from "../chat-list/state.tsx";
import { openPalette } from "../commands/Palette.tsx";
import { useCommands } from "../commands/useCommands.ts";
import { comparePath } from "../compare/path.ts";
import { runCheck, syncWithTrunk } from "../landing/requests.ts";
import { takeOver } from "../sharing/requests.ts";
import { Watchers } from "../sharing/Watchers.tsx";
import { Boundary } from "../ui/Boundary.tsx";
import { copyText } from "../ui/clipboard.ts";
import { confirm } from "../ui/confirm.tsx";
import { HomeLink } from "../ui/HomeLink.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { lazily } from "../ui/lazy.ts";
import { Menu } from "../ui/Menu.tsx";
import { toast } from "../ui/toast.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { BudgetDialog } from "../usage/BudgetDialog.tsx";
import { UsageDialog } from "../usage/UsageDialog.tsx";
import { CombineDialog } from "./CombineDialog.tsx";
import { GitDialog } from "./GitDialog.tsx";
import { useOpenChat } from "./openChat.ts";
import { chatPath } from "./paths.ts";
import { RenameDialog } from "./RenameDialog.tsx";
import { archiveChat, restoreChat } from "./requests.ts";

const ChatPeopleDialog = lazily("ChatPeopleDialog", () => import("../sharing/ChatPeopleDialog.tsx"));
const ShareDialog = lazily("ShareDialog", () => import("../sharing/ShareDialog.tsx"));

const copy = (text: string, what: string) => copyText(text).then(() => toast(`Copied ${what}`));

async function archive({ id, state }: ChatDetail) {
  const isBusy = state !== "idle" && state !== "failed";
  const text = "The agent will be stopped. Its work so far is kept, and you can restore the chat.";
  if (!isBusy || (await confirm({ title: "Archive a chat that is at work?", text, action: "Archive" })))
    await archiveChat(id);
}

async function takeUnasked({ id, owner }: ChatDetail) {
  const text =
    "It becomes yours, and your key pays from then on. Nobody stays invited, and what runs in it is stopped.";
  if (await confirm({ title: `Take over ${owner}’s chat?`, text, action: "Take it over" })) await takeOver(id);
}

export function ChatHeader({ chat, project }: { chat: ChatDetail; project: Project | undefined }) {
  const { canSteer, trunk, showPull } = useOpenChat();
  const me = useMe();
  const isPhone = useIsPhone();
  const agent = useAgents().data?.find(({ id }) => id === chat.agent);
  const {
    content: dialog,
    open,
    close,
  } = useOverlay<"rename" | "usage" | "budget" | "combine" | "git" | "share" | "people">();
  const [, navigate] = useLocation();
  const { group } = chat;
  const compare = group
    ? { id: "compare", title: "Compare side by side", icon: <Columns2 />, run: () => navigate(comparePath(group)) }
    : undefined;

  const share = chat.can_share && { id: "share", title: "Share chat", icon: <Share2 />, run: () => open("share") };

  const actions = [
    share,
    { id: "people", title: "People and who pays", icon: <Users />, run: () => open("people") },
    canSteer && { id: "rename", title: "Rename chat", icon: <Pencil />, run: () => open("rename") },
    { id: "usage", title: "Usage and budget", icon: <Coins />, run: () => open("usage") },
    canSteer && { id: "combine", title: "Combine with another chat", icon: <GitMerge />, run: () => open("combine") },
    canSteer && { id: "check", title: "Run the check", icon: <CircleCheck />, run: () => runCheck(chat.id) },
    canSteer && { id: "sync", title: `Sync with ${trunk}`, icon: <RefreshCw />, run: () => syncWithTrunk(chat.id) },
    chat.pull != null && {
      id: "pull",
      title: `Pull request #${chat.pull.number}`,
      icon: <GitPullRequest />,
      run: showPull,
    },
    { id: "git", title: "Get with git", icon: <Download />, run: () => open("git") },
    { id: "copy-branch", title: "Copy branch name", icon: <GitBranch />, run: () => copy(chat.branch, chat.branch) },
    {
      id: "copy-link",
      title: "Copy link to chat",
      icon: <Link />,
      run: () => copy(location.origin + chatPath(chat.id), "the link"),
    },
    canSteer &&
      me.role === "admin" &&
      chat.owner_id !== me.id && {
        id: "take-over",
        title: "Take over chat",
        icon: <Handshake />,
        run: () => takeUnasked(chat),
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
  useCommands([...actions, compare]);

  const facts = [
    chat.owner_id !== me.id && chat.owner,
    project?.name,
    agent ? agentLabel(agent) : chat.agent,
    !isPhone && chat.branch,
  ];
  return (
    <header className="bar chat-header">
      <HomeLink />
      <div className="chat-heading">
        <div className="chat-title">
          <h1 className="truncate" title={chat.title}>
            {chat.title}
          </h1>
          {chat.private && (
            <span className="badge" title="Only its owner, those invited and admins can read it">
              <Lock /> Private
            </span>
          )}
        </div>
        <p title={`${stateLabel(chat)}, on the branch ${chat.branch}`}>
          <StateIcon chat={chat} />
          <span className="truncate">{[stateLabel(chat), ...facts].filter(Boolean).join(" · ")}</span>
        </p>
      </div>
      <Watchers chat={chat} onClick={() => open("people")} />
      {share && !isPhone && <IconButton label={share.title} icon={share.icon} onClick={share.run} />}
      {compare && <IconButton label={compare.title} icon={compare.icon} onClick={compare.run} />}
      <Menu
        label="Chat actions"
        items={[
          ...actions,
          "separator",
          isPhone && { title: "Search and commands", icon: <Search />, run: openPalette },
        ]}
      />
      {dialog === "rename" && <RenameDialog chat={chat} onClose={close} />}
      {dialog === "usage" && (
        <UsageDialog
          chat={chat}
          onSetBudget={canSteer && chat.can_share ? () => open("budget") : undefined}
          onClose={close}
        />
      )}
      {dialog === "budget" && <BudgetDialog chat={chat} onClose={close} />}
      {dialog === "combine" && <CombineDialog chat={chat} onClose={close} />}
      {dialog === "git" && <GitDialog chat={chat} onClose={close} />}
      <Boundary fallback={null}>
        {dialog === "share" && share && <ShareDialog chat={chat} onClose={close} />}
        {dialog === "people" && <ChatPeopleDialog chat={chat} onClose={close} />}
      </Boundary>
    </header>
  );
}
