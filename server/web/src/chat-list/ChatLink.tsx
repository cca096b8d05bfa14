import { Link } from "wouter";
import { chatPath } from "../chat/paths.ts";
import { useChats } from "./chats.ts";

/** A link to a chat, by its title. */
export function ChatLink({ id }: { id: string }) {
  const title = useChats()?.find((chat) => chat.id === id)?.title;
  return <Link href={chatPath(id)}>{title ?? "another chat"}</Link>;
}
