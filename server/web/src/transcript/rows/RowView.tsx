import { Archive, GitFork, GitPullRequestArrow, History, Info, RefreshCw } from "lucide-react";
import { memo, type ReactElement } from "react";
import { Link } from "wouter";
import { ConflictsRow, LandedRow, LandingFailedRow } from "../../landing/rows.tsx";
import { Callout } from "../../ui/Callout.tsx";
import type { Row } from "../model.ts";
import { PermissionRow, QuestionRow } from "./closedCards.tsx";
import { MessageRow } from "./MessageRow.tsx";
import { PlanRow } from "./PlanRow.tsx";
import { CommandRow, EditedRow, ShellRow, ToolRow } from "./steps.tsx";
import { TurnRow } from "./TurnRow.tsx";
import { ReplyRow, ThoughtRow } from "./words.tsx";

const MILESTONE_ICONS = {
  land: <GitPullRequestArrow />,
  sync: <RefreshCw />,
  rewind: <History />,
  archive: <Archive />,
};

interface Props {
  row: Row;
  isMarked: boolean;
  /** Whether the row's suggested next step still applies. */
  offering: boolean;
}

export const RowView = memo(function RowView({ row, isMarked, offering }: Props): ReactElement {
  switch (row.kind) {
    case "message":
      return <MessageRow row={row} />;
    case "reply":
      return <ReplyRow row={row} />;
    case "thought":
      return <ThoughtRow row={row} open={isMarked} />;
    case "tool":
      return <ToolRow row={row} open={isMarked} />;
    case "command":
      return <CommandRow row={row} />;
    case "shell":
      return <ShellRow row={row} />;
    case "edited":
      return <EditedRow row={row} />;
    case "plan":
      return <PlanRow entries={row.entries} />;
    case "permission":
      return <PermissionRow row={row} />;
    case "question":
      return <QuestionRow row={row} />;
    case "turn":
      return <TurnRow row={row} />;
    case "notice":
      return (
        <p className="line">
          <Info /> {row.text}
        </p>
      );
    case "milestone":
      return (
        <p className="line">
          {MILESTONE_ICONS[row.icon]} {row.text}
        </p>
      );
    case "forked":
      return (
        <p className="line">
          <GitFork />
          <span>
            Forked from <Link href={`/chats/${row.from}`}>another chat</Link> at the end of turn {row.turn}
          </span>
        </p>
      );
    case "failure":
      return (
        <Callout tone="bad" title={row.title}>
          {row.reason && <p>{row.reason}</p>}
        </Callout>
      );
    case "landed":
      return <LandedRow row={row} />;
    case "landing_failed":
      return <LandingFailedRow row={row} offering={offering} />;
    case "conflicts":
      return <ConflictsRow row={row} offering={offering} />;
  }
});
