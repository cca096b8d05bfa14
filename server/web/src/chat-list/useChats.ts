import { useEffect, useState } from "react";
import type { Chat } from "../api/types.ts";
import { followWithHint } from "../shell/connection.ts";

/** Every chat, kept live, the most recently active first. Undefined until the server has answered. */
export function useChats(): Chat[] | undefined {
  const [chats, setChats] = useState<Chat[]>();

  useEffect(() => {
    const known = new Map<string, Chat>();
    return followWithHint<Chat[]>({
      path: () => "/api/v1/chat-updates",
      // Each connection starts with the whole list.
      onOpen: () => known.clear(),
      onMessage(changed) {
        for (const chat of changed) known.set(chat.id, chat);
        setChats([...known.values()].sort((a, b) => b.updated_at - a.updated_at));
      },
    });
  }, []);

  return chats;
}
