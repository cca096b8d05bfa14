import {
  Archive,
  CirclePause,
  CirclePlay,
  GitBranch,
  GitFork,
  Globe,
  History,
  Info,
  KeyRound,
  Lock,
  MessagesSquare,
  RefreshCw,
  ThumbsUp,
  Undo2,
  Users,
} from "lucide-react";
import { memo, type ReactElement } from "react";
import { Link } from "wouter";
import { MODES } from "../../agents/modes.tsx";
import { PAUSE_TITLES } from "../../chat-list/pauses.ts";
import { chatPath } from "../../chat/paths.ts";
import { CheckRow, ConflictsRow, HandoverRow, LandedRow, LandingFailedRow, LandingRow } from "../../landing/rows.tsx";
import { PullChangedRow, PullUpdatedRow } from "../../pulls/rows.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { isCarryOn, isHandover, type Row } from "../model.ts";
import { PermissionRow, QuestionRow } from "./closedCards.tsx";
import { BudgetRow, CombinedRow, RefusedRow, RewindRow } from "./happenings.tsx";
import { MessageRow } from "./MessageRow.tsx";
import { PlanRow } from "./PlanRow.tsx";
import { ProposalRow } from "./ProposalRow.tsx";
import { ProposedPlanRow } from "./ProposedPlanRow.tsx";
import { CommandRow, EditedRow, ShellRow, ToolRow } from "./steps.tsx";
import { TurnRow } from "./TurnRow.tsx";
import { ReplyRow, ThoughtRow } from "./words.tsx";

const MILESTONE_ICONS = {
  withdraw: <Undo2 />,
  branch: <GitBranch />,
  sync: <RefreshCw />,
  rewind: <History />,
  archive: <Archive />,
  resume: <CirclePlay />,
  allow: <Globe />,
  chats: <MessagesSquare />,
  approve: <ThumbsUp />,
  private: <Lock />,
  people: <Users />,
  owner: <KeyRound />,
};

interface Props {
  row: Row;
  isMarked: boolean;
  /** Whether a rewind took it back. */
  isUndone: boolean;
  /** Whether the row's suggested next step still applies. */
  offering: boolean;
}

export const RowView = memo(function RowView({ row, isMarked, isUndone, offering }: Props): ReactElement {
  switch (row.kind) {
    case "message":
      if (isHandover(row.message)) return <HandoverRow row={row} />;
      if (!isCarryOn(row.message)) return <MessageRow row={row} />;
      return (
        <p className="line">
          <Info /> {row.sent ? "Toyon asked the agent to carry on" : "The paused turn was dropped"}
        </p>
      );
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
      return <TurnRow row={row} isUndone={isUndone} />;
    case "mode":
      return (
        <p className="line">
          {MODES[row.mode].icon} {row.by} switched to {MODES[row.mode].name}
        </p>
      );
    case "paused":
      return (
        <p className="line">
          <CirclePause /> Paused · {PAUSE_TITLES[row.reason]}
        </p>
      );
    case "proposed_plan":
      return <ProposedPlanRow row={row} />;
    case "proposal":
      return <ProposalRow row={row} />;
    case "budget":
      return <BudgetRow row={row} />;
    case "refused":
      return <RefusedRow row={row} />;
    case "rewind":
      return <RewindRow row={row} offering={offering} />;
    case "combined":
      return <CombinedRow row={row} offering={offering} />;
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
            Forked from <Link href={chatPath(row.from)}>another chat</Link> at the end of turn {row.turn}
          </span>
        </p>
      );
    case "failure":
      return (
        <Callout tone="bad" title={row.title}>
          {row.reason && <p>{row.reason}</p>}
        </Callout>
      );
    case "check":
      return <CheckRow row={row} />;
    case "landing":
      return <LandingRow row={row} />;
    case "pull_updated":
      return <PullUpdatedRow row={row} />;
    case "pull_changed":
      return <PullChangedRow row={row} />;
    case "landed":
      return <LandedRow row={row} />;
    case "landing_failed":
      return <LandingFailedRow row={row} />;
    case "conflicts":
      return <ConflictsRow row={row} />;
  }
});
