import { useState } from "react";
import { count } from "../ui/text.ts";
import type { DiffLine } from "./lines.ts";
import "./diff.css";

const PAGE = 1000;
const TEXT_TAGS = { added: "ins", removed: "del", context: "span", hunk: "span", note: "span" } as const;

export function DiffLines({ lines, numbered }: { lines: DiffLine[]; numbered?: boolean }) {
  const [shown, setShown] = useState(PAGE);
  return (
    <div className="diff-lines">
      {lines.slice(0, shown).map((line, index) => {
        const Text = TEXT_TAGS[line.kind];
        return (
          <div key={index} className="diff-line" data-kind={line.kind}>
            {numbered && <span className="diff-number old">{line.oldNumber}</span>}
            {numbered && <span className="diff-number">{line.newNumber}</span>}
            <Text className="diff-text">{line.text}</Text>
          </div>
        );
      })}
      {lines.length > shown && (
        <button type="button" className="button quiet" onClick={() => setShown(shown + PAGE)}>
          Show more ({count(lines.length - shown, "line")} left)
        </button>
      )}
    </div>
  );
}
