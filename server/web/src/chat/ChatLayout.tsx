import { useMemo, useState } from "react";
import type { ChatDetail } from "../api/types.ts";
import { Changes } from "../changes/Changes.tsx";
import { NoPage, Preview } from "../preview/Preview.tsx";
import { useProjects } from "../projects/useProjects.ts";
import { type Transcript } from "../transcript/model.ts";
import { TranscriptView } from "../transcript/TranscriptView.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useTitle } from "../ui/useTitle.ts";
import { ChatFooter } from "./ChatFooter.tsx";
import { ChatHeader } from "./ChatHeader.tsx";
import { OpenChatContext } from "./openChat.ts";
import { Panel, type Tab, Tabs } from "./Tabs.tsx";
import "./chat.css";

/** One tree serves every width and tab, and only CSS moves its parts: moving an iframe would reload it. */
export function ChatLayout({ chat, transcript }: { chat: ChatDetail; transcript: Transcript }) {
  const isPhone = useIsPhone();
  const project = useProjects(chat.project).data?.find(({ id }) => id === chat.project);
  const server = transcript.archive ? undefined : chat.preview_server;
  useTitle(chat.title);

  // At a desk the chat is always in view, so it is not one of the tabs.
  const [onChatTab, setOnChatTab] = useState(true);
  const [chosenStage, setChosenStage] = useState<Tab>();
  const tab = isPhone && onChatTab ? "chat" : (chosenStage ?? (server ? "preview" : "changes"));
  function select(next: Tab) {
    setOnChatTab(next === "chat");
    if (next !== "chat") setChosenStage(next);
  }

  const { id } = chat;
  const trunk = project?.trunk ?? "the trunk";
  const canSteer = chat.can_drive && !transcript.archive;
  const openChat = useMemo(
    () => ({ id, trunk, canSteer, showTranscript: () => setOnChatTab(true) }),
    [id, trunk, canSteer],
  );

  const layout = server ? "page" : chat.changes.files > 0 ? "changes" : "chat";
  return (
    <OpenChatContext value={openChat}>
      <div className="chat" data-layout={layout}>
        <ChatHeader chat={chat} project={project} />
        <Panel name="chat" shown={!isPhone || tab === "chat"} isTab={isPhone}>
          <TranscriptView transcript={transcript} />
          <ChatFooter chat={chat} transcript={transcript} />
        </Panel>
        <Tabs
          tabs={isPhone ? ["chat", "preview", "changes"] : ["preview", "changes"]}
          selected={tab}
          changedFiles={chat.changes.files}
          needsAnswer={chat.state === "waiting"}
          onSelect={select}
        />
        <Panel name="preview" shown={tab === "preview"} isTab>
          {server ? (
            <Preview key={server} name={server} transcript={transcript} />
          ) : (
            <NoPage archived={Boolean(transcript.archive)} />
          )}
        </Panel>
        <Panel name="changes" shown={tab === "changes"} isTab>
          <Changes chat={chat} transcript={transcript} shown={tab === "changes"} />
        </Panel>
      </div>
    </OpenChatContext>
  );
}
