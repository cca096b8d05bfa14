import { pullFacts } from "../chat-list/landing.ts";
import type { RowOf } from "../transcript/model.ts";
import { Callout } from "../ui/Callout.tsx";
import { ForgeLink } from "./ForgeLink.tsx";
import { PullIcon } from "./PullIcon.tsx";

export function PullUpdatedRow({ row: { pull } }: { row: RowOf<"pull_updated"> }) {
  return (
    <Callout
      tone="good"
      title={`Pull request #${pull.number} ${pull.auto_merge ? "merges when ready" : "is up to date"}`}
    >
      <p>
        <ForgeLink url={pull.url}>{pull.title}</ForgeLink>
      </p>
    </Callout>
  );
}

export function PullChangedRow({ row: { pull } }: { row: RowOf<"pull_changed"> }) {
  return (
    <p className="line">
      <PullIcon pull={pull} /> {[`Pull request #${pull.number}`, ...pullFacts(pull)].join(" · ")}
    </p>
  );
}
