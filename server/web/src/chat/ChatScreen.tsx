import type { Chat, ChatDetail } from "../api/types.ts";
import { useTranscript } from "../transcript/useTranscript.ts";
import { Loading } from "../ui/Placeholder.tsx";
import { Unavailable } from "../ui/Unavailable.tsx";
import { ChatLayout } from "./ChatLayout.tsx";
import { fetchChat } from "./requests.ts";
import { useRefetched } from "./useRefetched.ts";

/** `listed` is the chat's entry in the live list, which is fresher than a fetched one. */
export function ChatScreen({ id, listed }: { id: string; listed: Chat | undefined }) {
  const { data: opened, error } = useRefetched(fetchChat, id, 0);
  if (opened) return <FollowedChat opened={opened} listed={listed} />;
  return error ? <Unavailable title="This chat could not be opened" reason={error.message} /> : <Loading />;
}

function FollowedChat({ opened, listed }: { opened: ChatDetail; listed: Chat | undefined }) {
  const transcript = useTranscript(opened.id);
  const mayHaveChanged = transcript.pageSeq > opened.last_seq;
  const { data: refetched } = useRefetched(fetchChat, opened.id, mayHaveChanged ? transcript.pageSeq : undefined);
  // Half a log would show turns, cards and servers that ended long ago.
  if (transcript.seq < opened.last_seq) return <Loading />;
  return <ChatLayout chat={{ ...opened, ...refetched, ...listed }} transcript={transcript} />;
}
