import { useMemo, useState } from "react";
import { useRoute } from "wouter";
import type { Chat } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { CHAT_ROUTE } from "../chat/paths.ts";
import { isBrowsing } from "../commands/browsing.ts";
import { useStore } from "../ui/store.ts";
import { useChats } from "./chats.ts";
import { groupOf, isMine, type ListRow, toRows } from "./groups.ts";
import { listFilter } from "./ListFilter.tsx";

export const useOpenChatId = () => useRoute(CHAT_ROUTE)[1]?.id;

/** What the list shows. Undefined until it is known. */
export function useRows(): ListRow[] | undefined {
  const chats = useChats();
  const me = useMe().id;
  const { project, archived, mine } = useStore(listFilter);

  // Reading a chat must not move it from under the pointer, or from behind somebody who steps through the list.
  // So it keeps its place until they go elsewhere, or something more happens in it.
  const openId = useOpenChatId();
  const [held, setHeld] = useState<{ openId?: string; chats: Chat[] }>({ chats: [] });
  if (held.openId !== openId) {
    const unread = chats?.filter((chat) => chat.id === openId && chat.unread) ?? [];
    setHeld({ openId, chats: isBrowsing() ? [...held.chats, ...unread] : unread });
  }

  return useMemo(() => {
    const asHeld = (chat: Chat) =>
      held.chats.find(({ id, state, turns }) => id === chat.id && state === chat.state && turns === chat.turns);
    const passes = (chat: Chat) =>
      (chat.state === "archived") === archived && (!project || chat.project === project) && (!mine || isMine(chat, me));
    return chats && toRows(chats.filter(passes), (chat) => groupOf(asHeld(chat) ?? chat, me));
  }, [chats, me, project, archived, mine, held]);
}
