import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import { useProjects } from "../projects/useProjects.ts";
import { Loading } from "../ui/Placeholder.tsx";
import { useStore } from "../ui/store.ts";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useChats } from "./chats.ts";
import { Entry } from "./Entry.tsx";
import type { ListRow } from "./groups.ts";
import { listFilter } from "./ListFilter.tsx";
import { useOpenChatId } from "./useRows.ts";
import "./chat-list.css";

const HEIGHTS = { desk: { heading: 32, chat: 50 }, phone: { heading: 40, chat: 64 } };

export function ChatList({ rows }: { rows: ListRow[] | undefined }) {
  const filter = useStore(listFilter);
  return (
    <nav className="chat-list" aria-label="Chats">
      {!rows && <Loading />}
      {rows?.length === 0 && <p className="chat-list-empty">No {filter.archived ? "archived" : "open"} chats</p>}
      {rows && rows.length > 0 && <Rows key={JSON.stringify(filter)} rows={rows} />}
    </nav>
  );
}

function Rows({ rows }: { rows: ListRow[] }) {
  const now = useNow();
  const openId = useOpenChatId();
  const heights = HEIGHTS[useIsPhone() ? "phone" : "desk"];
  // Projects can be added from the command line, so a chat may name one that is not known yet.
  const { data: projects } = useProjects(useChats()?.[0]?.project);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (rows[index]?.chat ? heights.chat : heights.heading),
    getItemKey: useCallback((index: number) => rows[index]?.chat?.id ?? rows[index]?.group ?? index, [rows]),
    overscan: 10,
    paddingEnd: 8,
  });

  const reveal = useEffectEvent((id: string) => {
    const index = rows.findIndex(({ chat }) => chat?.id === id);
    if (index >= 0) list.scrollToIndex(index);
  });
  useEffect(() => void (openId && reveal(openId)), [openId]);

  return (
    <div className="scroller" ref={scroller}>
      <ul style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ key, index, start, size }) => {
          const row = rows[index];
          if (!row) return null;
          const project = projects?.find(({ id }) => id === row.chat?.project)?.name;
          return (
            <li key={key} style={{ top: start, height: size }} aria-posinset={index + 1} aria-setsize={rows.length}>
              {row.chat ? (
                <Entry chat={row.chat} project={project} isOpen={row.chat.id === openId} now={now} />
              ) : (
                <h2>
                  {row.group} <span>{row.size.toLocaleString("en")}</span>
                </h2>
              )}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

function useNow() {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}
