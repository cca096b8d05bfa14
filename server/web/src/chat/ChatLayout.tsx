import { type ComponentType, type CSSProperties, useMemo } from "react";
import type { ChatDetail } from "../api/types.ts";
import { ChatFooter } from "../composer/ChatFooter.tsx";
import { useCanLand } from "../landing/useCanLand.ts";
import { useProjects } from "../projects/useProjects.ts";
import type { Transcript } from "../transcript/model.ts";
import { TranscriptView } from "../transcript/TranscriptView.tsx";
import { Boundary } from "../ui/Boundary.tsx";
import { lazily } from "../ui/lazy.ts";
import { useStore } from "../ui/store.ts";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { useTitle } from "../ui/useTitle.ts";
import { ChatHeader } from "./ChatHeader.tsx";
import { chatWidth, Divider } from "./Divider.tsx";
import { OpenChatContext, type PaneProps } from "./openChat.ts";
import { Panel } from "./Panel.tsx";
import { useChatNavigation } from "./useChatNavigation.ts";
import { useMarkRead } from "./useMarkRead.ts";
import { PHONE_TABS, ViewBar } from "./ViewBar.tsx";
import type { View } from "./views.tsx";
import "./chat.css";

const PANES: [View, ComponentType<PaneProps>][] = [
  ["preview", lazily("Preview", () => import("../preview/Preview.tsx"))],
  ["changes", lazily("Changes", () => import("../changes/Changes.tsx"))],
  ["files", lazily("Files", () => import("../files/Files.tsx"))],
  ["history", lazily("History", () => import("../history/History.tsx"))],
  ["terminal", lazily("Terminals", () => import("../terminal/Terminals.tsx"))],
];

const PullSheet = lazily("PullSheet", () => import("../pulls/PullSheet.tsx"));

interface Props {
  chat: ChatDetail;
  transcript: Transcript;
  /** The one in the address. */
  view: View;
}

/** One tree serves every width and view, and only CSS moves its parts: moving an iframe would reload it. */
export function ChatLayout({ chat, transcript, view }: Props) {
  const isPhone = useIsPhone();
  const project = useProjects(chat.project).data?.find(({ id }) => id === chat.project);
  useTitle(chat.title);
  useMarkRead(chat);

  const { id } = chat;
  const trunk = project?.trunk ?? "the trunk";
  const canSteer = chat.can_drive && !transcript.archive;
  const canLand = useCanLand(chat) && !transcript.archive;
  const navigation = useChatNavigation(id, view);
  const { content: isPullShown, open: openPull, close: closePull } = useOverlay<true>();
  const openChat = useMemo(
    () => ({ id, trunk, canSteer, canLand, showPull: () => openPull(true), ...navigation }),
    [id, trunk, canSteer, canLand, openPull, navigation],
  );

  // At a desk the chat is always in view, so the stage shows the page unless the address names something else.
  const hasPage = Boolean(chat.preview_server) && !transcript.archive;
  const panes = PANES.filter(([name]) => name !== "terminal" || chat.can_drive);
  const wanted = panes.some(([name]) => name === view) ? view : "chat";
  const shown = !isPhone && wanted === "chat" && hasPage ? "preview" : wanted;
  const layout = hasPage ? "stage-chat" : shown === "chat" ? "chat" : "chat-stage";
  const style = { "--chat-width": `${useStore(chatWidth)}px` } as CSSProperties;
  return (
    <OpenChatContext value={openChat}>
      <div className="chat" data-layout={layout} style={style}>
        <ChatHeader chat={chat} project={project} />
        <Panel view="chat" shown={!isPhone || shown === "chat"} isTab={isPhone}>
          <TranscriptView transcript={transcript} />
          <ChatFooter chat={chat} transcript={transcript} />
        </Panel>
        {!isPhone && layout !== "chat" && <Divider side={hasPage ? "right" : "left"} />}
        <ViewBar
          chat={chat}
          stages={panes.map(([name]) => name)}
          shown={shown}
          onClose={!isPhone && layout === "chat-stage" ? navigation.closeStage : undefined}
        />
        {panes.map(([name, Pane]) => (
          <Panel key={name} view={name} shown={shown === name} isTab={!isPhone || PHONE_TABS.includes(name)}>
            <Pane chat={chat} transcript={transcript} shown={shown === name} />
          </Panel>
        ))}
      </div>
      {isPullShown && chat.pull && (
        <Boundary fallback={null}>
          <PullSheet
            known={chat.pull}
            filesSeq={transcript.filesSeq}
            approvals={chat.approved_by.length}
            onClose={closePull}
          />
        </Boundary>
      )}
    </OpenChatContext>
  );
}
