import { Fragment, memo, useMemo, useState } from "react";
import { Highlighted } from "../highlight/Highlighted.tsx";
import { plainLine, type Token } from "../highlight/tokens.ts";
import { count } from "../ui/text.ts";
import type { DiffLine } from "./patch.ts";
import { changedWords, cutAtSpans } from "./words.ts";
import "./diff.css";

const TAGS = { added: "ins", removed: "del", context: "span" } as const;
/** A minified line would otherwise wrap over many screens. */
const MAX_SHOWN_LENGTH = 2000;

/** A line end is named only where it is part of the change. */
function endNote({ kind, end, counterpart }: DiffLine) {
  if (end === "none") return kind === "context" ? undefined : "No line end";
  if (counterpart && counterpart.end !== "none" && counterpart.end !== end) return end === "crlf" ? "CRLF" : "LF";
  return undefined;
}

export const LineText = memo(function LineText({ line, tokens }: { line: DiffLine; tokens: Token[] | undefined }) {
  const [isWhole, setIsWhole] = useState(false);
  const spans = useMemo(() => changedWords(line), [line]);
  const hidden = isWhole ? 0 : line.text.length - MAX_SHOWN_LENGTH;
  const shown = hidden > 0 ? plainLine(line.text.slice(0, MAX_SHOWN_LENGTH)) : (tokens ?? plainLine(line.text));
  const [Tag, note] = [TAGS[line.kind], endNote(line)];
  return (
    <Tag className="diff-text">
      {cutAtSpans(shown, spans).map((run, index) => {
        const Run = index % 2 ? "mark" : Fragment;
        return (
          <Run key={index}>
            <Highlighted tokens={run} />
          </Run>
        );
      })}
      {hidden > 0 && (
        <button type="button" className="diff-aside" onClick={() => setIsWhole(true)}>
          Show {count(hidden, "more character")}
        </button>
      )}
      {note && <span className="diff-aside">{note}</span>}
    </Tag>
  );
});
