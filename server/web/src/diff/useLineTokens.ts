import { useMemo } from "react";
import type { Token } from "../highlight/tokens.ts";
import { useHighlighted } from "../highlight/useHighlighted.ts";
import type { DiffLine } from "./patch.ts";

const textOf = (lines: DiffLine[]) => lines.map(({ text }) => text).join("\n");

/** Highlights each version of the file on its own, because the two interleaved would not parse. */
export function useLineTokens(lines: DiffLine[], path: string): Map<DiffLine, Token[] | undefined> {
  const { before, after, oldText, newText } = useMemo(() => {
    const hasRemoved = lines.some(({ kind }) => kind === "removed");
    const before = hasRemoved ? lines.filter(({ kind }) => kind !== "added") : [];
    const after = lines.filter(({ kind }) => kind !== "removed");
    return { before, after, oldText: textOf(before), newText: textOf(after) };
  }, [lines]);
  const oldTokens = useHighlighted(oldText, { path });
  const newTokens = useHighlighted(newText, { path });
  return useMemo(
    () =>
      new Map([
        ...before.map((line, index) => [line, oldTokens[index]] as const),
        ...after.map((line, index) => [line, newTokens[index]] as const),
      ]),
    [before, after, oldTokens, newTokens],
  );
}
