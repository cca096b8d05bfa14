import { useEffect } from "react";
import { useLocation } from "wouter";
import { useMe } from "../auth/me.ts";
import { chatList, followChats } from "../chat-list/chats.ts";
import { needsYou } from "../chat-list/groups.ts";
import { keepRecentChats } from "../chat-list/keepRecent.ts";
import { closeNotifications, onNotificationTap } from "../notifications/shown.ts";
import { mendSubscription } from "../notifications/push.ts";
import { attention } from "../ui/useTitle.ts";
import { useActivity } from "./activity.ts";
import { checkForUpdate, hasServiceWorker, installServiceWorker } from "./updates.ts";

const KEEP_AFTER_MS = 3000;

/** What goes on behind every screen, for as long as somebody is signed in. */
export function useBackground() {
  const me = useMe().id;
  const [, navigate] = useLocation();

  useActivity();
  useEffect(() => onNotificationTap(navigate), [navigate]);

  useEffect(() => {
    let keeping: ReturnType<typeof setTimeout> | undefined;
    async function keep() {
      await keepRecentChats().catch(() => {});
      keeping = undefined;
    }
    function onConnected() {
      if (document.hidden) return;
      installServiceWorker();
      // An upgrade restarts the server, and a tab may have opened from the kept copy meanwhile.
      void checkForUpdate();
      void mendSubscription(me).catch(() => {});
    }
    const unsubscribe = chatList.subscribe(() => {
      const { chats, live } = chatList.get() ?? { chats: [], live: false };
      attention.set(chats.filter((chat) => needsYou(chat, me)).length);
      if (!live) return;
      void closeNotifications((id) => chats.some((chat) => chat.id === id && !chat.unread));
      if (hasServiceWorker && !document.hidden) keeping ??= setTimeout(keep, KEEP_AFTER_MS);
    });
    const stop = followChats(onConnected);
    return () => {
      stop();
      clearTimeout(keeping);
      unsubscribe();
    };
  }, [me]);
}
