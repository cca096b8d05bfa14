import { useMemo, useState } from "react";
import { useRoute } from "wouter";
import type { Chat } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { CHAT_ROUTE } from "../chat/paths.ts";
import { useStore } from "../ui/store.ts";
import { useChats } from "./chats.ts";
import { groupOf, type ListRow, toRows } from "./groups.ts";
import { listFilter } from "./ListFilter.tsx";

export const useOpenChatId = () => useRoute(CHAT_ROUTE)[1]?.id;

/** What the list shows. Undefined until it is known. */
export function useRows(): ListRow[] | undefined {
  const chats = useChats();
  const me = useMe().id;
  const { project, archived } = useStore(listFilter);

  // Reading a chat must not move it from under the pointer, so it keeps its place until something more happens.
  const openId = useOpenChatId();
  const [opened, setOpened] = useState<{ id?: string; as?: Chat }>({});
  if (opened.id !== openId) setOpened({ id: openId, as: chats?.find(({ id }) => id === openId) });

  return useMemo(() => {
    const { as } = opened;
    const isHeld = (chat: Chat) => chat.id === as?.id && chat.state === as.state && chat.turns === as.turns;
    const passes = (chat: Chat) => (chat.state === "archived") === archived && (!project || chat.project === project);
    return chats && toRows(chats.filter(passes), (chat) => groupOf(as?.unread && isHeld(chat) ? as : chat, me));
  }, [chats, me, project, archived, opened]);
}
