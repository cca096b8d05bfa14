import { GitCommitHorizontal, MessageSquare, X } from "lucide-react";
import { memo } from "react";
import { api, unwrap } from "../api/client.ts";
import type { Commit } from "../api/types.ts";
import { type PaneProps, useOpenChat } from "../chat/openChat.ts";
import { usePaneQuery } from "../chat/usePaneQuery.ts";
import { PathLabel } from "../files/PathLabel.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { PagedList, When } from "./PagedList.tsx";
import { usePages } from "./usePages.ts";
import "./history.css";

const LISTS = [
  { value: "turns", text: "Turns" },
  { value: "commits", text: "Commits" },
];

export function History({ chat, transcript, shown }: PaneProps) {
  const { show } = useOpenChat();
  const { path, list: named } = usePaneQuery(shown);
  const list = path || named === "commits" ? "commits" : "turns";
  const version = shown ? `${chat.turns} ${transcript.filesSeq}` : undefined;
  return (
    <>
      <div className="pane-bar history-bar">
        <Segmented
          label="History of"
          options={LISTS}
          value={list}
          onChange={(next) => show("history", { list: next })}
        />
        {path && <PathLabel path={path} />}
        {path && (
          <IconButton label="Show the commits of all files" icon={<X />} onClick={() => show("history", { list })} />
        )}
      </div>
      {list === "turns" ? <Turns version={version} /> : <Commits key={path} path={path} version={version} />}
    </>
  );
}

const Turns = memo(function Turns({ version }: { version: string | undefined }) {
  const { id, showTurn, showEvent } = useOpenChat();
  const fetchPage = (skip: number) =>
    unwrap(api.GET("/api/v1/chats/{id}/turns", { params: { path: { id }, query: { skip } } }));
  return (
    <PagedList pages={usePages(["turns", id], fetchPage, version)} empty="No turns yet">
      {(turns) => (
        <ol aria-label="Turns">
          {turns.map(({ turn, title, at, seq }, index) => (
            <li key={index}>
              <button
                type="button"
                className="history-entry"
                title="Show what it changed"
                onClick={() => showTurn(turn)}
              >
                <span className="turn-number">{turn}</span> <span className="truncate">{title}</span> <When at={at} />
              </button>
              <IconButton
                label={`Show turn ${turn} in the chat`}
                icon={<MessageSquare />}
                onClick={() => showEvent(seq)}
              />
            </li>
          ))}
        </ol>
      )}
    </PagedList>
  );
});

const Commits = memo(function Commits({ path, version }: { path: string | undefined; version: string | undefined }) {
  const { id, trunk, show } = useOpenChat();
  const fetchPage = (skip: number) =>
    unwrap(api.GET("/api/v1/chats/{id}/commits", { params: { path: { id }, query: { skip, path } } }));

  const group = (title: string, commits: Commit[]) =>
    commits.length > 0 && (
      <>
        <h2>{title}</h2>
        <ol aria-label={title}>
          {commits.map((commit, index) => (
            <li key={index}>
              <button
                type="button"
                className="history-entry"
                title="Show what it changed"
                onClick={() => show("changes", { commit: commit.id, path })}
              >
                <GitCommitHorizontal /> <span className="truncate">{commit.subject}</span>{" "}
                <span className="author truncate">{commit.author}</span> <code>{commit.id.slice(0, 7)}</code>{" "}
                <When at={commit.at} />
              </button>
            </li>
          ))}
        </ol>
      </>
    );

  return (
    <PagedList
      pages={usePages(["commits", id, path], fetchPage, version)}
      empty={path ? "No commit has this file yet" : "No commits yet"}
    >
      {(commits) => (
        <>
          {group(
            "In this chat",
            commits.filter(({ on_trunk }) => !on_trunk),
          )}
          {group(
            `On ${trunk}`,
            commits.filter(({ on_trunk }) => on_trunk),
          )}
        </>
      )}
    </PagedList>
  );
});
