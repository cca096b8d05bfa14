import { CircleStop, FileDiff, GitFork, History } from "lucide-react";
import { createContext, use, useEffect, useRef, useState } from "react";
import useSWRImmutable from "swr/immutable";
import { useLocation } from "wouter";
import type { ChatUsage } from "../../api/types.ts";
import { useMe } from "../../auth/me.ts";
import { useOpenChat } from "../../chat/openChat.ts";
import { chatPath } from "../../chat/paths.ts";
import { LineCounts } from "../../diff/LineCounts.tsx";
import { CopyButton } from "../../markdown/CopyButton.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { count } from "../../ui/text.ts";
import { describeUsage } from "../../usage/format.ts";
import type { RowOf } from "../model.ts";
import { fetchTurnChanges, forkFrom, rewindTo } from "../requests.ts";
import { Standing } from "../standing.ts";

/** What each turn used, once that is known. */
export const Spending = createContext<ChatUsage["turns"] | undefined>(undefined);

/** The end of a turn: how it went, what it changed, and what can be done from here. */
export function TurnRow({ row, isUndone }: { row: RowOf<"turn">; isUndone: boolean }) {
  const usage = use(Spending)?.find(({ turn }) => turn === row.turn);
  const ended = new Date(row.at);
  return (
    <>
      {row.failure !== undefined && (
        <Callout tone="bad" title="The turn failed">
          {row.failure && <p>{row.failure}</p>}
        </Callout>
      )}
      <div className="turn-end">
        {row.stopped && (
          <span className="line">
            <CircleStop /> Stopped
          </span>
        )}
        {row.mayHaveChanged && <TurnChanges turn={row.turn} />}
        {row.reply && <CopyButton label="Copy the reply" text={row.reply} />}
        {row.hasCheckpoint && <TurnMenu turn={row.turn} />}
        <p className="turn-facts">
          {usage && `${describeUsage(usage)} · `}
          <time dateTime={ended.toISOString()} title={ended.toLocaleString()}>
            Turn {row.turn}
          </time>
          {isUndone && " · Undone"}
        </p>
      </div>
    </>
  );
}

function TurnChanges({ turn }: { turn: number }) {
  const { id, showTurn } = useOpenChat();
  // Each costs the server a diff, so only those that are scrolled to are counted.
  const place = useRef<HTMLSpanElement>(null);
  const [wasSeen, setSeen] = useState(false);
  useEffect(() => {
    const watcher = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setSeen(true),
    );
    if (place.current) watcher.observe(place.current);
    return () => watcher.disconnect();
  }, []);
  const { data: changes } = useSWRImmutable(wasSeen ? ["turn changes", id, turn] : null, () =>
    fetchTurnChanges(id, turn),
  );

  if (changes?.files === 0) return null;
  return (
    <span ref={place} className="turn-changes">
      {changes && (
        <button type="button" className="chip" title={`Show what turn ${turn} changed`} onClick={() => showTurn(turn)}>
          <FileDiff /> {count(changes.files, "file")} changed <LineCounts {...changes} />
        </button>
      )}
    </span>
  );
}

function TurnMenu({ turn }: { turn: number }) {
  const { id, canSteer } = useOpenChat();
  const { isIdle } = use(Standing);
  const [, navigate] = useLocation();
  if (useMe().role === "viewer") return null;

  async function rewind() {
    const title = `Rewind to the end of turn ${turn}?`;
    const text =
      "The files and the agent’s memory go back to how they were then. Later turns are kept, so you can rewind to one of them again.";
    if (await confirm({ title, text, action: "Rewind" })) await rewindTo(id, turn);
  }
  const fork = async () => navigate(chatPath((await forkFrom(id, turn)).chat));
  return (
    <Menu
      label={`Turn ${turn}`}
      items={[
        canSteer && { title: "Rewind to here", icon: <History />, disabled: !isIdle, run: rewind },
        { title: "Fork from here", icon: <GitFork />, run: fork },
      ]}
    />
  );
}
