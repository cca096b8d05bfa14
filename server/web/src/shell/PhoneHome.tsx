import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { ChatList } from "../chat-list/ChatList.tsx";
import { useChats } from "../chat-list/chats.ts";
import type { ListRow } from "../chat-list/groups.ts";
import { ListFilter } from "../chat-list/ListFilter.tsx";
import { openPalette } from "../commands/Palette.tsx";
import { ServerSwitcher } from "../servers/ServerSwitcher.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { NEW_CHAT, useNewChatPath, usePlaces } from "./destinations.tsx";

/** The list, with what needs this person at its top. `firstChat` stands in for it until there is a chat. */
export function PhoneHome({ rows, firstChat }: { rows: ListRow[] | undefined; firstChat: ReactNode }) {
  const newChat = useNewChatPath();
  const places = usePlaces();
  const isFirstRun = useChats()?.length === 0;
  return (
    <>
      <header className="bar home-bar">
        <ServerSwitcher />
        {places.map(({ href, title, icon }) => (
          <Link key={href} href={href} className="icon-button" aria-label={title}>
            {icon}
          </Link>
        ))}
      </header>
      {isFirstRun ? (
        firstChat
      ) : (
        <>
          <h1 className="visually-hidden">Chats</h1>
          <ChatList rows={rows} />
          <div className="home-actions">
            <ListFilter />
            <IconButton label="Search" icon={<Search />} onClick={openPalette} />
            {newChat && (
              <Link href={newChat} className="button primary">
                {NEW_CHAT.icon} {NEW_CHAT.title}
              </Link>
            )}
          </div>
        </>
      )}
    </>
  );
}
