import { Combine, GlobeLock, History, Wallet } from "lucide-react";
import { type ReactNode, use } from "react";
import { Link } from "wouter";
import { useMe } from "../../auth/me.ts";
import { AskAgent } from "../../chat/AskAgent.tsx";
import { useOpenChat } from "../../chat/openChat.ts";
import { chatPath } from "../../chat/paths.ts";
import { resolveConflicts } from "../../chat/prompts.ts";
import { Callout } from "../../ui/Callout.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { useAction } from "../../ui/useAction.ts";
import { describeBudget } from "../../usage/format.ts";
import type { RowOf } from "../model.ts";
import { allowOutbound, undoRewind } from "../requests.ts";
import { Standing } from "../standing.ts";

interface LineProps {
  icon: ReactNode;
  action: { name: string; label: string; run: () => Promise<unknown> } | false;
  children: ReactNode;
}

function LineWithAction({ icon, action, children }: LineProps) {
  const { run, pending, error } = useAction();
  return (
    <>
      <p className="line">
        {icon}
        <span>{children}</span>
        {action && (
          <button
            type="button"
            className="button line-action"
            aria-label={action.label}
            disabled={pending}
            onClick={() => run(action.run)}
          >
            {action.name}
          </button>
        )}
      </p>
      {action && <Problem error={error} />}
    </>
  );
}

export function RefusedRow({ row: { host, port, allow, isAllowed } }: { row: RowOf<"refused"> }) {
  const { id, canSteer } = useOpenChat();
  const isAdmin = useMe().role === "admin";
  const place = `${host}:${port}`;
  const isClosed = !isAllowed && allow.length > 0;

  async function run() {
    // A name that leads to a private address needs that address opened, which its name does not show.
    const text = `This adds ${allow.join(", ")} to the project’s allowlist. Every chat of the project can then send anything there.`;
    if (await confirm({ title: `Allow connections to ${place}?`, text, action: "Allow" }))
      await allowOutbound(id, allow);
  }
  return (
    <LineWithAction
      icon={<GlobeLock />}
      action={isClosed && isAdmin && canSteer && { name: "Allow…", label: `Allow ${place}`, run }}
    >
      Blocked {place}
      {isAllowed && " · Now allowed"}
      {isClosed && !isAdmin && " · An admin can allow it"}
    </LineWithAction>
  );
}

export function RewindRow({ row, offering }: { row: RowOf<"rewind">; offering: boolean }) {
  const { id, canSteer } = useOpenChat();
  const { isIdle } = use(Standing);
  const undo = { name: "Undo", label: "Undo the rewind", run: () => undoRewind(id, row.seq) };
  return (
    <LineWithAction icon={<History />} action={offering && canSteer && isIdle && undo}>
      {row.by} rewound files and conversation to the end of turn {row.turn}
    </LineWithAction>
  );
}

export function BudgetRow({ row: { budget, by } }: { row: RowOf<"budget"> }) {
  const limits = describeBudget(budget);
  return (
    <p className="line">
      <Wallet /> {by} {limits ? `set the budget to ${limits}` : "lifted the budget"}
    </p>
  );
}

export function CombinedRow({ row, offering }: { row: RowOf<"combined">; offering: boolean }) {
  const news = (
    <>
      {row.by} brought in the changes of <Link href={chatPath(row.from)}>{row.title}</Link>
    </>
  );
  if (row.conflicts.length === 0)
    return (
      <p className="line">
        <Combine />
        <span>{news}</span>
      </p>
    );
  return (
    <Callout tone="warn" title="Combined, with conflicts">
      <p>{news}. These files were left with conflict markers.</p>
      <pre className="log">{row.conflicts.join("\n")}</pre>
      {offering && (
        <AskAgent prompt={resolveConflicts(row.conflicts, "bringing in another chat's changes")}>
          Ask the agent to resolve them
        </AskAgent>
      )}
    </Callout>
  );
}
