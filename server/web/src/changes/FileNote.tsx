import type { FileDiff } from "../api/types.ts";
import { isImage, Picture } from "../files/Picture.tsx";
import { ActionButton } from "../ui/ActionButton.tsx";
import { count } from "../ui/text.ts";
import { useReview } from "./review.ts";

/** Stands in for the lines of a file that has none to show. */
export function FileNote({ file }: { file: FileDiff }) {
  const { diff, loadPatch } = useReview();
  const { path, old_path, change, binary, patch } = file;
  if (binary && isImage(path)) {
    return (
      <div className="diff-pictures">
        {change !== "added" && <Picture label="Before" path={old_path ?? path} commit={diff.from} />}
        {change !== "deleted" && <Picture label="After" path={path} commit={diff.checkpoint} />}
      </div>
    );
  }
  if (binary || patch != null) return <p className="file-note">{explain(file)}</p>;
  return (
    <div className="file-note">
      A large change, of {count(file.added + file.removed, "line")}.
      <ActionButton action={() => loadPatch(file)}>Show it</ActionButton>
    </div>
  );
}

function explain({ binary, change, modes }: FileDiff) {
  if (binary) return "A binary file, or one over 2 MB.";
  if (change === "renamed") return "Renamed, with no lines changed.";
  return modes ? `Only its mode changed, from ${modes.join(" to ")}.` : "An empty file.";
}
