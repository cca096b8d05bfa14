import { Archive, Brain, CircleStop, GitFork, GitPullRequestArrow, History, Info, RefreshCw } from "lucide-react";
import { memo, type ReactElement } from "react";
import { Link } from "wouter";
import { ConflictsRow, LandedRow, LandingFailedRow } from "../../landing/rows.tsx";
import { Markdown } from "../../markdown/Markdown.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { Disclosure } from "../../ui/Disclosure.tsx";
import type { Row } from "../model.ts";
import { CardRow } from "./CardRow.tsx";
import { MessageRow } from "./MessageRow.tsx";
import { PlanRow } from "./PlanRow.tsx";
import { CommandRow, ToolRow } from "./steps.tsx";

const MILESTONE_ICONS = {
  stop: <CircleStop />,
  land: <GitPullRequestArrow />,
  sync: <RefreshCw />,
  rewind: <History />,
  archive: <Archive />,
};

/** `offering` says that the row's suggested next step still applies. */
export const RowView = memo(function RowView({ row, offering }: { row: Row; offering: boolean }): ReactElement {
  switch (row.kind) {
    case "message":
      return <MessageRow row={row} />;
    case "reply":
      return (
        <div data-reply className="reply">
          <Markdown text={row.text} />
        </div>
      );
    case "thought":
      return (
        <Disclosure
          className="step"
          summary={
            <>
              <Brain /> Thinking
            </>
          }
        >
          <div className="step-body thought">
            <Markdown text={row.text} />
          </div>
        </Disclosure>
      );
    case "tool":
      return <ToolRow row={row} />;
    case "command":
      return <CommandRow row={row} />;
    case "plan":
      return <PlanRow row={row} />;
    case "card":
      return <CardRow row={row} />;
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
