import type { Block } from "./blocks.ts";

/** What a rewind leaves as it is. */
const LASTING = new Set<Block["kind"]>([
  "landed",
  "milestone",
  "proposal",
  "refused",
  "refusals",
  "mode",
  "budget",
  "rewind",
]);

/** The `seq` of each block that the rewinds among `blocks` took back. A rewind to a later turn brings it back again. */
export function undoneBlocks(blocks: Block[]): Set<number> {
  const undone = new Set<number>();
  let backTo: number | undefined;
  for (const block of blocks.toReversed()) {
    if (block.kind === "turn" && block.turn === backTo) backTo = undefined;
    if (backTo !== undefined && !LASTING.has(block.kind)) undone.add(block.seq);
    if (block.kind === "rewind" && !block.isUndone) backTo ??= block.turn;
  }
  return undone;
}
