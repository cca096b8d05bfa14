import { useState } from "react";
import { Link } from "wouter";
import type { Chat } from "../api/types.ts";
import { StateIcon, stateLabel } from "../chat-list/state.tsx";
import { fetchDetail } from "../chat/detail.ts";
import { OpenChatContext } from "../chat/openChat.ts";
import { chatPath } from "../chat/paths.ts";
import { useChatNavigation } from "../chat/useChatNavigation.ts";
import { useRefetched } from "../chat/useRefetched.ts";
import { LineCounts } from "../diff/LineCounts.tsx";
import { createLink, LinkContext } from "../preview/link.ts";
import { LivePage } from "../preview/LivePage.tsx";
import { NoPage } from "../preview/states.tsx";
import { useProjects } from "../projects/useProjects.ts";
import { useTranscript } from "../transcript/useTranscript.ts";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { count } from "../ui/text.ts";
import { describeUsage } from "../usage/format.ts";
import { useLiveUsage } from "../usage/useChatUsage.ts";

interface Props {
  chat: Chat;
  /** Its agent's. */
  name: string;
  shown: boolean;
  reloads: number;
}

/** One chat of a comparison. */
export function Candidate(props: Props) {
  const { chat, name, shown } = props;
  const total = useLiveUsage(chat).data?.total;
  return (
    <section className="candidate" aria-label={name} hidden={!shown}>
      <header>
        <h2 className="truncate">{name}</h2>
        <Link href={chatPath(chat.id)} className={`button ${chat.state === "waiting" ? "primary" : ""}`}>
          Open chat
        </Link>
        <p className="hint">
          <StateIcon chat={chat} />
          <span className="truncate">{stateLabel(chat)} ·</span>
          {chat.changes.files > 0 ? (
            <Link href={chatPath(chat.id, "changes")}>
              {count(chat.changes.files, "file")} <LineCounts {...chat.changes} />
            </Link>
          ) : (
            "No changes"
          )}
        </p>
        <p className="hint candidate-cost">
          {total && (total.requests > 0 ? describeUsage(total) : "No cost counted")}
        </p>
      </header>
      <Page {...props} />
    </section>
  );
}

function Page({ chat: { id, project, can_drive: canSteer }, shown, reloads }: Props) {
  const transcript = useTranscript(id, shown);
  const { data: detail, error } = useRefetched(fetchDetail, id, transcript.seq > 0 ? transcript.pageSeq : undefined);
  const trunk = useProjects().data?.find((each) => each.id === project)?.trunk ?? "the trunk";
  const navigation = useChatNavigation(id, "chat");
  const [link] = useState(() => createLink(id));

  const failure = transcript.error ?? error;
  if (!detail) return failure ? <Problem error={failure} /> : <Loading />;
  if (transcript.archive || !detail.preview_server) return <NoPage archived={Boolean(transcript.archive)} />;
  return (
    <OpenChatContext
      value={{ id, trunk, canSteer, canLand: canSteer, showPull: navigation.showTranscript, ...navigation }}
    >
      <LinkContext value={link}>
        <LivePage name={detail.preview_server} transcript={transcript} shown={shown} reloads={reloads} />
      </LinkContext>
    </OpenChatContext>
  );
}
