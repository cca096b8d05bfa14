import { Lock, PencilLine } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import type { Chat } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { chatPath } from "../chat/paths.ts";
import { LineCounts } from "../diff/LineCounts.tsx";
import { age } from "../ui/text.ts";
import { isOfferedTo, isReadyToLand } from "./groups.ts";
import { landingLabel, StateIcon, stateLabel } from "./state.tsx";

interface Props {
  chat: Chat;
  /** Its name. */
  project: string | undefined;
  isOpen: boolean;
  now: number;
}

export const Entry = memo(function Entry({ chat, project, isOpen, now }: Props) {
  const me = useMe();
  // The icon and the group's heading say the rest.
  const news =
    (isOfferedTo(chat, me.id) ? "Offered to you" : chat.asking) ??
    landingLabel(chat) ??
    (["failed", "starting", "paused"].includes(chat.state) && stateLabel(chat));
  // Compared chats have the same title.
  const facts = [
    chat.group && chat.agent,
    project,
    chat.owner_id !== me.id && chat.owner,
    !news && isReadyToLand(chat) && chat.check === "passed" && "Check passed",
    !news && isReadyToLand(chat) && chat.approved_by.length > 0 && "Approved",
    news || age(chat.updated_at, now),
  ]
    .filter(Boolean)
    .join(" · ");
  return (
    <Link
      href={chatPath(chat.id)}
      className={`chat-entry ${chat.unread ? "unread" : ""}`}
      aria-current={isOpen ? "page" : undefined}
      title={[chat.title, chat.asking ?? stateLabel(chat)].join("\n")}
    >
      <StateIcon chat={chat} />
      <span className="chat-entry-title truncate">{chat.title}</span>
      <span className="visually-hidden">
        {[
          news !== stateLabel(chat) && stateLabel(chat),
          chat.private && "Private",
          chat.unread && "Unread",
          chat.has_draft && "Has a draft",
        ]
          .filter(Boolean)
          .join(", ")}
      </span>
      <span className="chat-entry-marks">
        {chat.private && <Lock />}
        {chat.has_draft && <PencilLine />}
        {chat.unread && <span className="unread-dot" />}
      </span>
      <span className="chat-entry-facts">
        <span className="truncate">{facts}</span>
        <LineCounts added={chat.changes.added} removed={chat.changes.removed} />
      </span>
    </Link>
  );
});
