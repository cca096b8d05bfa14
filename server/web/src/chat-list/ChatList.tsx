import { memo, useEffect, useState } from "react";
import { Link, useRoute } from "wouter";
import type { Chat } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { LineCounts } from "../diff/LineCounts.tsx";
import { useProjects } from "../projects/useProjects.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { age } from "../ui/text.ts";
import { StateIcon, stateLabel } from "./state.tsx";
import "./chat-list.css";

export function ChatList({ chats }: { chats: Chat[] | undefined }) {
  const now = useNow();
  // Projects can be added from the command line, so a chat may name one that is not known yet.
  const { data: projects } = useProjects(chats?.[0]?.project);
  if (!chats) return null;

  const entry = (chat: Chat) => (
    <Entry key={chat.id} chat={chat} project={projects?.find(({ id }) => id === chat.project)?.name} now={now} />
  );
  const open = chats.filter((chat) => chat.state !== "archived");
  const archived = chats.filter((chat) => chat.state === "archived");
  return (
    <nav className="chat-list" aria-label="Chats">
      <h2>Chats</h2>
      {open.length > 0 ? <ul>{open.map(entry)}</ul> : <p className="chat-list-empty">No open chats</p>}
      {archived.length > 0 && (
        <Disclosure className="archived-chats" summary={`Archived · ${archived.length}`}>
          <ul>{archived.map(entry)}</ul>
        </Disclosure>
      )}
    </nav>
  );
}

const Entry = memo(function Entry({ chat, project, now }: { chat: Chat; project: string | undefined; now: number }) {
  const me = useMe();
  const href = `/chats/${chat.id}`;
  const [isOpen] = useRoute(href);
  const facts = [stateLabel(chat), project, chat.owner_id !== me.id && chat.owner];
  return (
    <li>
      <Link href={href} className="chat-entry" aria-current={isOpen ? "page" : undefined} title={chat.title}>
        <StateIcon chat={chat} />
        <span className="chat-entry-title truncate">{chat.title}</span>
        <span className="chat-entry-age">{age(chat.updated_at, now)}</span>
        <span className="chat-entry-facts">
          <span className="truncate">{facts.filter(Boolean).join(" · ")}</span>
          <LineCounts added={chat.changes.added} removed={chat.changes.removed} />
        </span>
      </Link>
    </li>
  );
});

function useNow() {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}
