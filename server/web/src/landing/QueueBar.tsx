import useSWR from "swr";
import type { ChatDetail } from "../api/types.ts";
import { ChatLink } from "../chat-list/ChatLink.tsx";
import { useChats } from "../chat-list/chats.ts";
import { LANDING_STEPS } from "../chat-list/landing.ts";
import { useOpenChat } from "../chat/openChat.ts";
import type { Landing } from "../transcript/model.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { count } from "../ui/text.ts";
import { attempt } from "../ui/toast.tsx";
import { fetchQueue, withdraw } from "./requests.ts";
import "../ui/status-bar.css";

/** Fetched again as chats join it and leave it. */
function useQueue(project: string) {
  const members = useChats()?.flatMap((chat) => (chat.project === project && chat.landing ? chat.id : []));
  const options = { keepPreviousData: true, dedupingInterval: 0 };
  return useSWR(["queue", project, members?.sort()], () => fetchQueue(project), options).data ?? [];
}

/** Where a chat is in the landing queue, and the way out of it. */
export function QueueBar({ chat, landing: { step, ahead, isWithdrawn } }: { chat: ChatDetail; landing: Landing }) {
  const { canLand } = useOpenChat();
  const queue = useQueue(chat.project);
  const place = queue.findIndex((entry) => entry.chat === chat.id);
  const before = queue[place - 1];
  return (
    <section className="status-bar" aria-label="Landing queue">
      <Spinner />
      <output>
        <strong>{isWithdrawn ? "Withdrawing" : LANDING_STEPS[step]}</strong>
        <span className="hint">
          {place < 0 ? "In the queue" : `${place + 1} of ${queue.length} in the queue`}
          {before && (
            <>
              , after <ChatLink id={before.chat} />
            </>
          )}
          {ahead > 0 && ` · Combined with ${count(ahead, "chat")} ahead`}
        </span>
      </output>
      {canLand && (
        <button
          type="button"
          className="button"
          disabled={isWithdrawn}
          onClick={() => attempt(() => withdraw(chat.id))}
        >
          Withdraw
        </button>
      )}
    </section>
  );
}
