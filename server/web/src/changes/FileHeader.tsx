import { ChevronRight, FilePen, MessageSquare, Undo2 } from "lucide-react";
import { memo, type MouseEvent } from "react";
import type { FileDiff } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { LineCounts } from "../diff/LineCounts.tsx";
import { parseHunks } from "../diff/patch.ts";
import { PathLabel } from "../files/PathLabel.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { count } from "../ui/text.ts";
import { isLockfile } from "./items.ts";
import { useReview } from "./review.ts";

const MODES: Record<string, string> = {
  "100644": "plain file",
  "100755": "executable",
  "120000": "link",
  "160000": "submodule",
};

interface Props {
  file: FileDiff;
  isOpen: boolean;
  comments: number;
  scrollToFile: (path: string) => void;
}

export const FileHeader = memo(function FileHeader({ file, isOpen, comments, scrollToFile }: Props) {
  const chat = useOpenChat();
  const { setOpen, discard } = useReview();
  const { path, old_path, change, modes } = file;
  const badges = [
    change !== "modified" && change,
    isLockfile(path) && "lockfile",
    modes && `now ${MODES[modes[1] ?? ""] ?? modes[1]}`,
  ];

  function toggle({ currentTarget }: MouseEvent) {
    // Folding a file from its middle would otherwise leave the reader among later files.
    const [header, section] = [currentTarget, currentTarget.closest(".diff-file")].map(
      (element) => element?.getBoundingClientRect().top ?? 0,
    );
    if (isOpen && (header ?? 0) - (section ?? 0) > 2) scrollToFile(path);
    setOpen(path, !isOpen);
  }

  return (
    <>
      <button
        type="button"
        className="diff-file-toggle"
        aria-expanded={isOpen}
        data-change={change}
        title={old_path ? `${old_path} → ${path}` : path}
        onClick={toggle}
      >
        <ChevronRight className="chevron" />
        <PathLabel path={path} />
        {old_path && <span className="old-path truncate">from {old_path}</span>}
        {badges.filter(Boolean).map((badge) => (
          <span key={String(badge)} className="badge">
            {badge}
          </span>
        ))}
        {comments > 0 && (
          <span className="comment-count" title={count(comments, "comment")}>
            <MessageSquare /> {comments}
          </span>
        )}
        <LineCounts added={file.added} removed={file.removed} />
      </button>
      {change !== "deleted" && (
        <IconButton
          label="Open file"
          icon={<FilePen />}
          onClick={() => chat.openFile(path, parseHunks(file.patch ?? "")[0]?.newStart)}
        />
      )}
      {discard && <IconButton label="Discard changes" icon={<Undo2 />} onClick={() => discard([file])} />}
    </>
  );
});
