import { CloudOff, FileDiff } from "lucide-react";
import type { ChatDetail, Diff } from "../api/types.ts";
import { api, inChat, unwrap } from "../api/client.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { useRefetched } from "../chat/useRefetched.ts";
import { LineCounts } from "../diff/LineCounts.tsx";
import { LandButton } from "../landing/LandButton.tsx";
import { isWorking, type Transcript } from "../transcript/model.ts";
import { Loading, Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { count } from "../ui/text.ts";
import { FileList } from "./FileList.tsx";
import "./changes.css";

const fetchDiff = (id: string): Promise<Diff> => unwrap(api.GET("/api/v1/chats/{id}/diff", inChat(id)));

export function Changes({ transcript }: { chat: ChatDetail; transcript: Transcript; shown: boolean }) {
  const { filesSeq } = transcript;
  const busy = isWorking(transcript) || Boolean(transcript.landing || transcript.sync);
  const chat = useOpenChat();
  const { data: diff, error, isStale } = useRefetched(fetchDiff, chat.id, filesSeq);

  if (!diff) return error ? <Placeholder icon={<CloudOff />} title={error.message} /> : <Loading />;
  if (diff.files.length === 0) {
    return (
      <Placeholder icon={<FileDiff />} title="Nothing to land">
        <p>When a turn ends, the files that differ from {chat.trunk} appear here.</p>
        <Problem error={error} />
      </Placeholder>
    );
  }
  const total = (side: "added" | "removed") => diff.files.reduce((sum, file) => sum + file[side], 0);
  return (
    <>
      <div className="changes-bar">
        <span>{count(diff.files.length, "file")}</span>
        <LineCounts added={total("added")} removed={total("removed")} />
        <span className="changes-hint truncate">{busy && "As of the last checkpoint"}</span>
        {chat.canSteer && <LandButton diff={diff} disabled={busy || isStale} />}
      </div>
      <Problem error={error} />
      <FileList files={diff.files} />
    </>
  );
}
