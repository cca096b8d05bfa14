import type { Chat, ChatDetail } from "../api/types.ts";
import { useTranscript } from "../transcript/useTranscript.ts";
import { Loading } from "../ui/Placeholder.tsx";
import { Unavailable } from "../ui/Unavailable.tsx";
import { ChatLayout } from "./ChatLayout.tsx";
import { fetchChat } from "./requests.ts";
import { useRefetched } from "./useRefetched.ts";
import type { View } from "./views.tsx";

/** `listed` is the chat's entry in the live list, which is fresher than a fetched one. */
export function ChatScreen({ id, view, listed }: { id: string; view: View; listed: Chat | undefined }) {
  const { data: opened, error } = useRefetched(fetchChat, id, 0);
  if (opened) return <FollowedChat view={view} opened={opened} listed={listed} />;
  return error ? <Unavailable title="This chat could not be opened" reason={error.message} /> : <Loading />;
}

function FollowedChat({ opened, view, listed }: { opened: ChatDetail; view: View; listed: Chat | undefined }) {
  const transcript = useTranscript(opened.id);
  const mayHaveChanged = transcript.pageSeq > opened.last_seq;
  const { data: refetched } = useRefetched(fetchChat, opened.id, mayHaveChanged ? transcript.pageSeq : undefined);
  if (transcript.error) return <Unavailable title="This chat could not be opened" reason={transcript.error.message} />;
  if (transcript.seq === 0) return <Loading />;
  return <ChatLayout chat={{ ...opened, ...refetched, ...listed }} transcript={transcript} view={view} />;
}
