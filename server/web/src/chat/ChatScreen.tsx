import { statusOf } from "../api/client.ts";
import type { ChatDetail } from "../api/types.ts";
import { chatList } from "../chat-list/chats.ts";
import { useTranscript } from "../transcript/useTranscript.ts";
import { Loading } from "../ui/Placeholder.tsx";
import { useStore } from "../ui/store.ts";
import { Unavailable } from "../ui/Unavailable.tsx";
import { ChatLayout } from "./ChatLayout.tsx";
import { fetchDetail } from "./detail.ts";
import { useRefetched } from "./useRefetched.ts";
import { isView, type View } from "./views.tsx";

export function ChatScreen({ id, view }: { id: string; view: string | undefined }) {
  const list = useStore(chatList);
  // One that is not in the list is either very new or no longer theirs to see. The server says which.
  const isUnlisted = Boolean(list?.live) && !list?.chats.some((chat) => chat.id === id);
  const { data: opened, error } = useRefetched(fetchDetail, id, Number(isUnlisted));
  if (opened && statusOf(error) !== 404) return <FollowedChat view={isView(view) ? view : "chat"} opened={opened} />;
  return error ? <NotOpened error={error} /> : <Loading />;
}

function FollowedChat({ opened, view }: { opened: ChatDetail; view: View }) {
  const transcript = useTranscript(opened.id);
  const mayHaveChanged = transcript.pageSeq > opened.last_seq;
  const { data: refetched } = useRefetched(fetchDetail, opened.id, mayHaveChanged ? transcript.pageSeq : undefined);
  const list = useStore(chatList);
  // Its entry in the live list is fresher than a fetched one.
  const listed = list?.live ? list.chats.find(({ id }) => id === opened.id) : undefined;
  if (transcript.error) return <NotOpened error={transcript.error} />;
  if (transcript.seq === 0) return <Loading />;
  return <ChatLayout chat={{ ...opened, ...refetched, ...listed }} transcript={transcript} view={view} />;
}

function NotOpened({ error }: { error: Error }) {
  return statusOf(error) === 404 ? (
    <Unavailable
      title="There is no such chat"
      reason="It may be private or no longer shared with you. Or the link is cut short, or for another server."
    />
  ) : (
    <Unavailable title="This chat could not be opened" reason={error.message} />
  );
}
