import { api, inChat, unwrap } from "../api/client.ts";
import type { ChatDetail } from "../api/types.ts";
import { useRefetched } from "../chat/useRefetched.ts";
import type { Transcript } from "../transcript/model.ts";

const fetchList = (id: string) => unwrap(api.GET("/api/v1/chats/{id}/commits", inChat(id)));

export function History({ chat, transcript, shown }: { chat: ChatDetail; transcript: Transcript; shown: boolean }) {
  const { data } = useRefetched(fetchList, chat.id, shown ? transcript.filesSeq : undefined);
  return <pre className="log">{data?.map(({ subject }) => subject).join("\n")}</pre>;
}
