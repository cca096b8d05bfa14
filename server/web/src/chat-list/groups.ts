import type { Chat } from "../api/types.ts";

const GROUPS = ["Needs you", "In progress", "Ready to land", "In review", "Earlier", "Archived"] as const;

export type Group = (typeof GROUPS)[number];

const hasWork = (chat: Chat) => chat.state === "idle" && chat.changes.files > 0;

/** Its landing or its check failed, and the agent is not on it. */
export const isStuck = (chat: Chat) => hasWork(chat) && (chat.held || chat.check === "failed");

export const isInReview = (chat: Chat) => chat.state === "idle" && chat.pull?.state === "open";

export const isReadyToLand = (chat: Chat) => hasWork(chat) && !isStuck(chat) && !isInReview(chat);

const isAtRest = ({ state }: Chat) => state === "idle" || state === "failed";

/** Whether work stands still for want of a person. A chat that waits for another to land does not. */
export const isHeldUp = (chat: Chat) =>
  chat.state === "waiting" || (chat.state === "paused" && chat.pause?.reason !== "waiting") || isStuck(chat);

export const isOfferedTo = (chat: Chat, me: string) => chat.offered_to?.id === me && chat.state !== "archived";

/** Whether they own it, are invited to it or are offered it. `me` is a user's id. */
export const isMine = (chat: Chat, me: string) =>
  chat.owner_id === me || chat.invited.some(({ id }) => id === me) || isOfferedTo(chat, me);

/** An offer, a question, a pause or a hold counts until it is over, and an ending until it is seen. */
export const needsYou = (chat: Chat, me: string) =>
  isOfferedTo(chat, me) || (isHeldUp(chat) ? isMine(chat, me) && chat.can_drive : chat.unread && isAtRest(chat));

export function groupOf(chat: Chat, me: string): Group {
  if (chat.state === "archived") return "Archived";
  if (needsYou(chat, me)) return "Needs you";
  if (!isAtRest(chat) || isStuck(chat)) return "In progress";
  if (isInReview(chat)) return "In review";
  return isReadyToLand(chat) ? "Ready to land" : "Earlier";
}

export type ListRow = { group: Group; size: number; chat?: undefined } | { group: Group; chat: Chat };

/** Each group's heading, and then its chats in the order given. Those that are held up come first. */
export function toRows(chats: Chat[], place: (chat: Chat) => Group): ListRow[] {
  const asks = (chat: Chat) => Number(isHeldUp(chat));
  return GROUPS.flatMap((group) => {
    const members = chats.filter((chat) => place(chat) === group).sort((a, b) => asks(b) - asks(a));
    return members.length > 0 ? [{ group, size: members.length }, ...members.map((chat) => ({ group, chat }))] : [];
  });
}
