import { diffArrays } from "diff";
import { MAX_EDIT_DISTANCE } from "../../diff/compare.ts";

/** Replaces the base's lines from `from` up to `to`. */
interface Replacement {
  from: number;
  to: number;
  text: string;
}

const linesWithEnds = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function replacements(base: string[], text: string): Replacement[] | undefined {
  const parts = diffArrays(base, linesWithEnds(text), { maxEditLength: MAX_EDIT_DISTANCE });
  if (!parts) return undefined;
  const found: Replacement[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const to = added ? at : at + value.length;
    if (added || removed) {
      const last = found.at(-1)?.to === at ? found.pop() : undefined;
      found.push({ from: last?.from ?? at, to, text: (last?.text ?? "") + (added ? value.join("") : "") });
    }
    at = to;
  }
  return found;
}

/** Both sides' changes to `base`. Undefined if they differ on the same or on neighbouring lines, as in git. */
export function merge(base: string, mine: string, theirs: string): string | undefined {
  const lines = linesWithEnds(base);
  const [ours, others] = [replacements(lines, mine), replacements(lines, theirs)];
  if (!ours || !others) return undefined;
  let merged = "";
  let last: Replacement | undefined;
  for (const next of [...ours, ...others].sort((a, b) => a.from - b.from)) {
    if (last?.from === next.from && last.to === next.to && last.text === next.text) continue;
    if (last && next.from <= last.to) return undefined;
    merged += lines.slice(last?.to ?? 0, next.from).join("") + next.text;
    last = next;
  }
  return merged + lines.slice(last?.to ?? 0).join("");
}
