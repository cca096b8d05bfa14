import { useLayoutEffect } from "react";
import type { Chat } from "../api/types.ts";
import { markRead } from "../chat-list/chats.ts";

/** Focus that goes from another window straight into the preview raises no event here. */
const LOOK_EVERY_MS = 400;

/** Tells the server that a chat has been seen, which keeps it from notifying. */
export function useMarkRead({ id, unread, last_seq: seq }: Chat) {
  // Before painting, so that a chat that is being watched never shows as unread.
  useLayoutEffect(() => {
    if (!unread) return;
    function look() {
      if (document.hidden || !document.hasFocus()) return;
      clearInterval(timer);
      markRead(id, seq);
    }
    const timer = setInterval(look, LOOK_EVERY_MS);
    look();
    return () => clearInterval(timer);
  }, [id, unread, seq]);
}
