import { ArrowDown, ArrowUp } from "lucide-react";
import { useLocation } from "wouter";
import { chatPath } from "../chat/paths.ts";
import { BROWSING } from "../commands/browsing.ts";
import { useCommands } from "../commands/useCommands.ts";
import type { ListRow } from "./groups.ts";
import { useOpenChatId } from "./useRows.ts";

export function useListCommands(rows: ListRow[] | undefined) {
  const [, navigate] = useLocation();
  const openId = useOpenChatId();
  function step(by: 1 | -1) {
    const ids = rows?.flatMap(({ chat }) => chat?.id ?? []) ?? [];
    const at = ids.findIndex((id) => id === openId);
    const next = ids[at < 0 ? 0 : at + by];
    if (next) navigate(chatPath(next), { state: BROWSING });
  }
  useCommands([
    { id: "next-chat", title: "Next chat", icon: <ArrowDown />, shortcut: "J", run: () => step(1) },
    { id: "previous-chat", title: "Previous chat", icon: <ArrowUp />, shortcut: "K", run: () => step(-1) },
  ]);
}
