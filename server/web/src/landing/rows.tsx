import { CircleCheck, CircleSlash, Forward, GitPullRequestArrow } from "lucide-react";
import { use } from "react";
import { useOpenChat } from "../chat/openChat.ts";
import { Markdown } from "../markdown/Markdown.tsx";
import type { RowOf } from "../transcript/model.ts";
import { Step } from "../transcript/rows/Step.tsx";
import { Output } from "../transcript/rows/steps.tsx";
import { Standing } from "../transcript/standing.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Callout } from "../ui/Callout.tsx";
import { count } from "../ui/text.ts";
import { WithCode } from "../ui/WithCode.tsx";
import { runCheck } from "./requests.ts";
import { Warnings } from "./Warnings.tsx";

const CHECK_TITLES = { running: "Checking", done: "Check passed", failed: "Check failed", interrupted: "Check" };

const OBSTACLES = {
  conflict: "Not landed: it has conflicts",
  check: "Not landed: the check failed",
  hook: "Not landed: the commit hooks stopped it",
  branch_moved: "Not landed: somebody pushed to its branch",
  other: "Nothing was landed",
};

export function CheckRow({ row: { seq, command, state, log } }: { row: RowOf<"check"> }) {
  const chat = useOpenChat();
  const { check, isIdle } = use(Standing);
  const title = (
    <>
      {CHECK_TITLES[state]} <code>{command}</code>
    </>
  );
  const icon = state === "done" ? <CircleCheck className="tone-good" /> : <CircleSlash />;
  return (
    <Step icon={icon} title={title} state={state} open={state === "failed"}>
      <Output text={log} state={state} />
      {seq === check && state !== "running" && isIdle && chat.canSteer && (
        <div className="button-row">
          <ActionButton action={() => runCheck(chat.id)}>Run again</ActionButton>
        </div>
      )}
    </Step>
  );
}

/** Toyon's own message, which gives the agent a failure to fix. */
export function HandoverRow({ row: { message, sent } }: { row: RowOf<"message"> }) {
  return (
    <Step
      icon={<Forward />}
      title={sent ? "Toyon asked the agent to fix this" : "Toyon’s request to fix this was dropped"}
    >
      <div className="aside">
        <p>
          <WithCode text={message.text} />
        </p>
        {message.attachments?.map((each, index) => each.type === "note" && <Markdown key={index} text={each.text} />)}
      </div>
    </Step>
  );
}

export function LandingRow({ row: { by, subject, pull, warnings } }: { row: RowOf<"landing"> }) {
  const title = pull ? `${by} asked to merge pull request #${pull}` : `${by} asked to land “${subject}”`;
  if (warnings.length === 0) {
    return (
      <p className="line">
        <GitPullRequestArrow /> {title}
      </p>
    );
  }
  return (
    <Step icon={<GitPullRequestArrow />} title={title} detail={count(warnings.length, "warning")} open>
      <div className="aside">
        <Warnings warnings={warnings} />
      </div>
    </Step>
  );
}

export function LandedRow({ row: { trunk, commit, pushed, pull, partly } }: { row: RowOf<"landed"> }) {
  return (
    <Callout tone="good" title={`Landed on ${trunk}`}>
      <p>
        {pull ? `Pull request #${pull} was merged` : pushed ? "Pushed" : "Merged"} as{" "}
        <code title={commit}>{commit.slice(0, 7)}</code>
        {partly && ", without this chat’s latest push. Land again for the rest."}
      </p>
    </Callout>
  );
}

/** A failed command's output is in its own row, just above. */
export function LandingFailedRow({ row }: { row: RowOf<"landing_failed"> }) {
  return (
    <Callout tone="bad" title={OBSTACLES[row.obstacle]}>
      <p>
        <WithCode text={row.reason} />
      </p>
      <Paths paths={row.conflicts} />
    </Callout>
  );
}

export function ConflictsRow({ row }: { row: RowOf<"conflicts"> }) {
  const { trunk } = useOpenChat();
  return (
    <Callout tone="warn" title={`${row.branch ? `Took in ${row.branch}` : `Synced with ${trunk}`}, with conflicts`}>
      <p>These files are left for the agent to resolve.</p>
      <Paths paths={row.paths} />
    </Callout>
  );
}

const Paths = ({ paths }: { paths: string[] }) => paths.length > 0 && <pre className="log">{paths.join("\n")}</pre>;
