import { useMemo, useState } from "react";
import { count } from "../ui/text.ts";
import { LineText } from "./LineText.tsx";
import { type Hunk, linesOf } from "./patch.ts";
import { useLineTokens } from "./useLineTokens.ts";

const PAGE = 200;

/** A small diff, inline and not virtualised. */
export function Comparison({ path, hunks, numbered }: { path: string; hunks: Hunk[]; numbered?: boolean }) {
  const [limit, setLimit] = useState(PAGE);
  const all = useMemo(() => hunks.flatMap(linesOf), [hunks]);
  const lines = useMemo(() => all.slice(0, limit), [all, limit]);
  const tokens = useLineTokens(lines, path);
  const afterGaps = new Set(hunks.slice(1).map((hunk) => linesOf(hunk)[0]));
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
    <div className="diff-lines comparison" tabIndex={0}>
      {lines.map((line, index) => (
        <div key={index} className="diff-line" data-kind={line.kind} data-after-gap={afterGaps.has(line) || undefined}>
          {numbered && <span className="diff-gutter" data-old={line.oldNumber} data-new={line.newNumber} />}
          <LineText line={line} tokens={tokens.get(line)} />
        </div>
      ))}
      {all.length > limit && (
        <button type="button" className="button quiet" onClick={() => setLimit(limit + PAGE)}>
          Show more ({count(all.length - limit, "line")} left)
        </button>
      )}
    </div>
  );
}
