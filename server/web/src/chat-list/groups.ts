import type { Chat } from "../api/types.ts";

const GROUPS = ["Needs you", "In progress", "Ready to land", "Earlier", "Archived"] as const;

export type Group = (typeof GROUPS)[number];

export const isReadyToLand = (chat: Chat) => chat.state === "idle" && chat.changes.files > 0;

const isAtRest = ({ state }: Chat) => state === "idle" || state === "failed";

/** `me` is a user's id. A question counts until it is answered, and an ending until it is seen. */
export const needsYou = (chat: Chat, me: string) =>
  chat.state === "waiting" ? chat.owner_id === me : chat.unread && isAtRest(chat);

export function groupOf(chat: Chat, me: string): Group {
  if (chat.state === "archived") return "Archived";
  if (needsYou(chat, me)) return "Needs you";
  if (!isAtRest(chat)) return "In progress";
  return isReadyToLand(chat) ? "Ready to land" : "Earlier";
}

export type ListRow = { group: Group; size: number; chat?: undefined } | { group: Group; chat: Chat };

/** Each group's heading, and then its chats in the order given. Questions come first, since they hold work up. */
export function toRows(chats: Chat[], place: (chat: Chat) => Group): ListRow[] {
  const asks = (chat: Chat) => Number(chat.state === "waiting");
  return GROUPS.flatMap((group) => {
    const members = chats.filter((chat) => place(chat) === group).sort((a, b) => asks(b) - asks(a));
    return members.length > 0 ? [{ group, size: members.length }, ...members.map((chat) => ({ group, chat }))] : [];
  });
}
