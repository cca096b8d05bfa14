import { parentOf } from "./fold/agent.ts";
import type { Row, RowOf } from "./model.ts";

/** What shows as one item of the transcript. `seq` is that of its first row. */
export type Block =
  | Row
  | { kind: "reads"; seq: number; rows: RowOf<"tool">[] }
  | { kind: "refusals"; seq: number; rows: RowOf<"refused">[] }
  /** With no `call`, it began before these rows do. */
  | { kind: "subagent"; seq: number; id: string; call: RowOf<"tool"> | undefined; blocks: Block[] };

type Subagent = Extract<Block, { kind: "subagent" }>;

const QUIET_KINDS = new Set(["read", "search"]);
const MAX_DEPTH = 6;

const isQuiet = (block: Block | undefined): block is RowOf<"tool"> =>
  block?.kind === "tool" && QUIET_KINDS.has(block.toolKind) && block.state !== "failed";

/** Nests what subagents did under their tool calls, and groups runs of reads and of refusals. */
export function toBlocks(rows: Row[]): Block[] {
  const top: Block[] = [];
  /** The tool calls of this turn, and where each one shows. */
  const calls = new Map<string, { list: Block[]; index: number; depth: number }>();

  function homeOf(row: Row) {
    const parent = parentOf(row);
    if (parent === undefined) return { list: top, depth: 0 };
    let place = calls.get(parent);
    if (!place) {
      const index = top.push({ kind: "subagent", seq: row.seq, id: parent, call: undefined, blocks: [] }) - 1;
      calls.set(parent, (place = { list: top, index, depth: 0 }));
    }
    if (place.depth >= MAX_DEPTH) return place;
    let owner = place.list[place.index] as RowOf<"tool"> | Subagent;
    if (owner.kind === "tool")
      place.list[place.index] = owner = { kind: "subagent", seq: owner.seq, id: parent, call: owner, blocks: [] };
    return { list: owner.blocks, depth: place.depth + 1 };
  }

  for (const row of rows) {
    const { list, depth } = homeOf(row);
    const index = list.push(row) - 1;
    if (row.kind === "tool") calls.set(row.id, { list, index, depth });
    if (row.kind === "turn") calls.clear();
  }
  return groupRuns(top);
}

function groupRuns(blocks: Block[]): Block[] {
  const grouped: Block[] = [];
  for (const block of blocks) {
    const last = grouped.at(-1);
    if (block.kind === "subagent") grouped.push({ ...block, blocks: groupRuns(block.blocks) });
    else if (isQuiet(block) && last?.kind === "reads") last.rows.push(block);
    else if (isQuiet(block) && isQuiet(last))
      grouped.splice(-1, 1, { kind: "reads", seq: last.seq, rows: [last, block] });
    else if (block.kind === "refused" && last?.kind === "refusals") last.rows.push(block);
    else if (block.kind === "refused" && last?.kind === "refused")
      grouped.splice(-1, 1, { kind: "refusals", seq: last.seq, rows: [last, block] });
    else grouped.push(block);
  }
  return grouped;
}

export function holds(block: Block, seq: number | undefined): boolean {
  if ("rows" in block) return block.rows.some((row) => row.seq === seq);
  return block.seq === seq || (block.kind === "subagent" && block.blocks.some((inner) => holds(inner, seq)));
}
