import { memo, useMemo } from "react";
import type { FileDiff } from "../api/types.ts";
import { DiffLines } from "../diff/DiffLines.tsx";
import { LineCounts } from "../diff/LineCounts.tsx";
import { parsePatch } from "../diff/lines.ts";
import { Disclosure } from "../ui/Disclosure.tsx";

// Only so much starts open, so that a huge change appears as quickly as a small one.
const OPEN_FILES = 25;
const OPEN_LINES_PER_FILE = 200;

export const FileList = memo(function FileList({ files }: { files: FileDiff[] }) {
  return (
    <div className="scroller">
      {files.map((file, index) => (
        <Disclosure
          key={file.path}
          className="file"
          summary={<FileName file={file} />}
          openByDefault={
            index < OPEN_FILES && file.change !== "deleted" && file.added + file.removed <= OPEN_LINES_PER_FILE
          }
        >
          <Patch file={file} />
        </Disclosure>
      ))}
    </div>
  );
});

function FileName({ file }: { file: FileDiff }) {
  const nameStart = file.path.lastIndexOf("/") + 1;
  return (
    <>
      <span className="file-path">
        {file.old_path && `${file.old_path} → `}
        {file.path.slice(0, nameStart)}
        <strong>{file.path.slice(nameStart)}</strong>
      </span>
      {file.change !== "modified" && <span className="badge">{file.change}</span>}
      <LineCounts added={file.added} removed={file.removed} />
    </>
  );
}

function Patch({ file: { patch, binary } }: { file: FileDiff }) {
  const lines = useMemo(() => parsePatch(patch ?? ""), [patch]);
  if (binary) return <p className="file-note">A binary file</p>;
  if (patch == null) return <p className="file-note">Too large to show</p>;
  if (lines.length === 0) return <p className="file-note">No lines changed</p>;
  return <DiffLines lines={lines} numbered />;
}
