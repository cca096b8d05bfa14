import { useDeferredValue, useMemo } from "react";
import { compareTexts } from "../../diff/compare.ts";
import { Comparison } from "../../diff/Comparison.tsx";
import { ActionButton } from "../../ui/ActionButton.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { copyText } from "../../ui/clipboard.ts";
import { toast } from "../../ui/toast.tsx";
import { merge } from "./merge.ts";
import type { Unsaved } from "./unsaved.ts";

interface Props {
  path: string;
  mine: Unsaved;
  /** Undefined if the file has gone, or is no longer text. */
  theirs: string | undefined;
  onResolve: (text: string) => void;
  onDrop: () => void;
}

export function Conflict({ path, mine: { base, text }, theirs, onResolve, onDrop }: Props) {
  const hunks = useMemo(() => compareTexts(base, theirs ?? base), [base, theirs]);
  const settled = useDeferredValue(text);
  const canMerge = useMemo(
    () => theirs !== undefined && merge(base, settled, theirs) !== undefined,
    [base, settled, theirs],
  );

  if (theirs === undefined) {
    return (
      <div className="conflict" role="alert">
        <Callout tone="warn" title="This file was removed or replaced while you were editing it">
          <p>Your version cannot be saved here. It is kept below until you drop it.</p>
          <div className="button-row">
            <ActionButton action={() => copyText(text).then(() => toast("Copied"))}>Copy my version</ActionButton>
            <button type="button" className="button" onClick={onDrop}>
              Drop my version
            </button>
          </div>
        </Callout>
      </div>
    );
  }

  function mergeBoth() {
    const merged = merge(base, text, theirs ?? base);
    if (merged !== undefined) onResolve(merged);
  }

  return (
    <div className="conflict">
      <Callout tone="warn" title="This file changed while you were editing it">
        <p role="alert">
          {canMerge
            ? "The change, shown here, is on other lines than yours."
            : "The change, shown here, overlaps yours, so they cannot be merged."}
        </p>
        <div className="edit">
          <Comparison path={path} hunks={hunks} numbered />
        </div>
        <div className="button-row">
          {canMerge && (
            <button type="button" className="button primary" onClick={mergeBoth}>
              Merge both
            </button>
          )}
          <button
            type="button"
            className="button"
            title="Saving will then undo the change shown here"
            onClick={() => onResolve(text)}
          >
            Keep mine
          </button>
          <button type="button" className="button" onClick={onDrop}>
            Take the new one
          </button>
        </div>
      </Callout>
    </div>
  );
}
