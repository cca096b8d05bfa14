import { Bot, Files, GlobeLock } from "lucide-react";
import { use } from "react";
import { count } from "../../ui/text.ts";
import { type Block, holds } from "../blocks.ts";
import type { RowOf } from "../model.ts";
import { Standing } from "../standing.ts";
import { RowView } from "./RowView.tsx";
import { Step } from "./Step.tsx";
import { ToolResult } from "./steps.tsx";
import "./rows.css";

const LARGE_KINDS = new Set<Block["kind"]>([
  "message",
  "reply",
  "turn",
  "failure",
  "landed",
  "landing_failed",
  "pull_updated",
  "conflicts",
  "proposed_plan",
  "proposal",
  "combined",
]);

const isSmall = (block: Block | undefined) => block && !LARGE_KINDS.has(block.kind);

/** A subagent whose start is not among the rows stays the same block as its first rows come and go. */
const keyOf = (block: Block) => (block.kind === "subagent" && !block.call ? `subagent ${block.id}` : block.seq);

export function Blocks({ blocks, undone }: { blocks: Block[]; undone?: Set<number> }) {
  const { marked, offer } = use(Standing);
  return blocks.map((block, index) => {
    // A group's first row is marked within it.
    const isMarked = block.seq === marked && (block.kind === "subagent" ? Boolean(block.call) : !("rows" in block));
    const isUndone = undone?.has(block.seq) ?? false;
    return (
      <div
        key={keyOf(block)}
        className="row"
        data-kind={block.kind}
        data-close={(isSmall(block) && isSmall(blocks[index - 1])) || undefined}
        data-undone={isUndone || undefined}
        aria-current={isMarked || undefined}
        tabIndex={isMarked ? -1 : undefined}
      >
        {block.kind === "reads" ? (
          <Reads rows={block.rows} open={holds(block, marked)} />
        ) : block.kind === "refusals" ? (
          <Refusals rows={block.rows} open={holds(block, marked)} />
        ) : block.kind === "subagent" ? (
          <Subagent call={block.call} blocks={block.blocks} open={holds(block, marked)} />
        ) : (
          <RowView row={block} isMarked={isMarked} isUndone={isUndone} offering={block.seq === offer} />
        )}
      </div>
    );
  });
}

function Reads({ rows, open }: { rows: RowOf<"tool">[]; open: boolean }) {
  const reads = rows.filter((row) => row.toolKind === "read").length;
  const searches = rows.length - reads;
  const parts = [
    reads > 0 && count(reads, "read"),
    searches > 0 && (searches === 1 ? "1 search" : `${searches} searches`),
  ];
  const state = rows.some((row) => row.state === "running") ? "running" : "done";
  return (
    <Step icon={<Files />} title="Explored" detail={parts.filter(Boolean).join(", ")} state={state} open={open}>
      <div className="nested-rows">
        <Blocks blocks={rows} />
      </div>
    </Step>
  );
}

function Refusals({ rows, open }: { rows: RowOf<"refused">[]; open: boolean }) {
  const hosts = [...new Set(rows.map(({ host }) => host))].join(", ");
  return (
    <Step icon={<GlobeLock />} title={`Blocked ${count(rows.length, "connection")}`} detail={hosts} open={open}>
      <div className="nested-rows">
        <Blocks blocks={rows} />
      </div>
    </Step>
  );
}

function Subagent({ call, blocks, open }: { call: RowOf<"tool"> | undefined; blocks: Block[]; open: boolean }) {
  const steps = blocks.flatMap((block) => (block.kind === "reads" ? block.rows : block.kind === "tool" ? [block] : []));
  const detail =
    call?.state === "running" ? steps.at(-1)?.title : steps.length > 0 ? count(steps.length, "step") : undefined;
  return (
    <Step
      icon={<Bot />}
      title={call?.title ?? "A subagent"}
      detail={detail}
      state={call?.state ?? "done"}
      open={open || !call}
    >
      <div className="nested-rows">
        <Blocks blocks={blocks} />
      </div>
      {call?.output && <ToolResult row={call} />}
    </Step>
  );
}
