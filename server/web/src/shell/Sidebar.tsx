import { PanelLeft, Search } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { ChatList } from "../chat-list/ChatList.tsx";
import type { ListRow } from "../chat-list/groups.ts";
import { ListFilter } from "../chat-list/ListFilter.tsx";
import { openPalette, PALETTE_SHORTCUT } from "../commands/Palette.tsx";
import { useCommands } from "../commands/useCommands.ts";
import { ServerSwitcher } from "../servers/ServerSwitcher.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { Kbd } from "../ui/Kbd.tsx";
import { useStore } from "../ui/store.ts";
import { createStored } from "../ui/stored.ts";
import { attention } from "../ui/useTitle.ts";
import { NEW_CHAT, useNewChatPath, usePlaces } from "./destinations.tsx";
import "./sidebar.css";

const collapsed = createStored("sidebar-collapsed", false);

export function Sidebar({ rows }: { rows: ListRow[] | undefined }) {
  const isCollapsed = useStore(collapsed);
  const needy = useStore(attention);
  const newChat = useNewChatPath();
  const places = usePlaces();
  const [path] = useLocation();
  const title = isCollapsed ? "Show the sidebar" : "Hide the sidebar";
  const toggle = () => collapsed.set(!isCollapsed);
  useCommands([{ id: "sidebar", title, icon: <PanelLeft />, shortcut: "[", run: toggle }]);

  return (
    <aside className={`sidebar ${isCollapsed ? "collapsed" : ""}`}>
      <div className="sidebar-head">
        {!isCollapsed && <ServerSwitcher />}
        <IconButton label={title} icon={<PanelLeft />} shortcut="[" onClick={toggle} />
        {isCollapsed && needy > 0 && <span className="badge">{needy}</span>}
      </div>
      <nav aria-label="Main">
        {newChat && <Destination {...NEW_CHAT} href={newChat} isHere={path === "/" || path === "/new"} />}
        <button type="button" className="destination" title="Search" onClick={openPalette}>
          <Label icon={<Search />} title="Search" shortcut={PALETTE_SHORTCUT} />
        </button>
      </nav>
      {!isCollapsed && (
        <>
          <ListFilter />
          <ChatList rows={rows} />
        </>
      )}
      <nav className="sidebar-foot" aria-label="More">
        {places.map((place) => (
          <Destination key={place.href} {...place} isHere={path.startsWith(place.href)} />
        ))}
      </nav>
    </aside>
  );
}

interface LabelProps {
  icon: ReactNode;
  title: string;
  shortcut?: string;
}

function Label({ icon, title, shortcut }: LabelProps) {
  return (
    <>
      {icon}
      <span>{title}</span>
      <span aria-hidden>{shortcut && <Kbd shortcut={shortcut} />}</span>
    </>
  );
}

function Destination({ href, isHere, ...label }: LabelProps & { href: string; isHere: boolean }) {
  return (
    <Link href={href} className="destination" title={label.title} aria-current={isHere ? "page" : undefined}>
      <Label {...label} />
    </Link>
  );
}
