import fuzzysort from "fuzzysort";
import { Bot, ChevronRight, File, User, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Chat, SearchHit } from "../api/types.ts";
import { useChats } from "../chat-list/chats.ts";
import { StateIcon } from "../chat-list/state.tsx";
import { useOpenChatId } from "../chat-list/useRows.ts";
import { chatPath } from "../chat/paths.ts";
import { useFileList } from "../files/useFileList.ts";
import { useProjects } from "../projects/useProjects.ts";
import { Excerpt } from "../search/Excerpt.tsx";
import { useSearchHits } from "../search/useSearchHits.ts";
import { currentCommands } from "./useCommands.ts";

const MOST_OF_A_KIND = 6;
const LEAST_SCORE = 0.4;
const HIT_ICONS = { title: null, message: <User />, reply: <Bot />, tool: <Wrench /> };

export interface Choice {
  id: string;
  icon: ReactNode;
  title: ReactNode;
  /** Beside the title. */
  note?: string;
  /** Under the title. */
  excerpt?: ReactNode;
  shortcut?: string;
  run: () => unknown;
}

const marked = (result: Fuzzy) => result.highlight((text, index) => <mark key={index}>{text}</mark>);
type Fuzzy = NonNullable<ReturnType<typeof fuzzysort.single>>;

/** The best of `choices`, with what matched marked. */
function match<T>(query: string, items: T[], key: (item: T) => string, toChoice: (item: T) => Choice) {
  const results = fuzzysort.go(query, items, { key, limit: MOST_OF_A_KIND, threshold: LEAST_SCORE });
  return {
    score: results[0]?.score ?? 0,
    choices: results.map((result) => ({ ...toChoice(result.obj), title: marked(result) })),
  };
}

/** What the palette offers for `query`, in sections. */
export function useChoices(query: string) {
  const [, navigate] = useLocation();
  const [commands] = useState(() => currentCommands().filter(({ id }) => id !== "palette" && id !== "search"));
  const chats = useChats() ?? [];
  const projects = useProjects().data;
  const openId = useOpenChatId() ?? "";
  const paths = useFileList(openId, openId ? 0 : undefined).data?.paths ?? [];
  const { hits, pending, error } = useSearchHits(query);

  const ofCommand = (command: (typeof commands)[number]): Choice => ({
    ...command,
    icon: command.icon ?? <ChevronRight />,
  });
  const ofChat = (chat: Chat): Choice => ({
    id: chat.id,
    icon: <StateIcon chat={chat} />,
    title: chat.title,
    note: [projects?.find(({ id }) => id === chat.project)?.name, chat.state === "archived" && "Archived"]
      .filter(Boolean)
      .join(" · "),
    run: () => navigate(chatPath(chat.id)),
  });
  const ofFile = (path: string): Choice => ({
    id: path,
    icon: <File />,
    title: path,
    run: () => navigate(chatPath(openId, "files", { path })),
  });

  if (!query) {
    const recent = chats.filter(({ id, state }) => state !== "archived" && id !== openId).slice(0, 4);
    const sections = [
      { name: "Recent chats", choices: recent.map(ofChat) },
      { name: "Commands", choices: commands.map(ofCommand) },
    ];
    return { sections, pending, error };
  }

  const named = match(query, chats, ({ title }) => title, ofChat);
  function ofHit({ chat: id, seq, kind, excerpt }: SearchHit): Choice | [] {
    const chat = chats.find((each) => each.id === id);
    if (!chat) return [];
    if (kind === "title") return named.choices.some((choice) => choice.id === id) ? [] : ofChat(chat);
    return {
      ...ofChat(chat),
      id: `${id} ${seq} ${kind}`,
      icon: HIT_ICONS[kind],
      excerpt: <Excerpt text={excerpt} query={query} />,
      run: () => navigate(chatPath(id, "chat", { at: seq })),
    };
  }
  const matches = [
    { name: "Commands", ...match(query, commands, ({ title }) => title, ofCommand) },
    { name: "Chats", ...named },
    { name: "Files", ...match(query, paths, (path) => path, ofFile) },
  ].sort((a, b) => b.score - a.score);
  // Last, since they come late, and must not move what somebody is about to choose.
  return { sections: [...matches, { name: "In chats", choices: hits.flatMap(ofHit) }], pending, error };
}
