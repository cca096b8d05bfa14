import { useMemo, useState } from "react";
import type { FileDiff } from "../api/types.ts";
import { LineCounts } from "../diff/LineCounts.tsx";
import { ChangeMark } from "../files/ChangeMark.tsx";
import { Finder } from "../files/Finder.tsx";
import { findPaths } from "../files/findPaths.ts";
import { PathLabel } from "../files/PathLabel.tsx";
import { Modal } from "../ui/Modal.tsx";

interface Props {
  files: FileDiff[];
  onChoose: (path: string) => void;
  onClose: () => void;
}

export function JumpList({ files, onChoose, onClose }: Props) {
  const [text, setText] = useState("");
  const found = useMemo(() => {
    if (!text.trim()) return files;
    const byPath = new Map(files.map((file) => [file.path, file]));
    return findPaths(text, [...byPath.keys()]).flatMap((path) => byPath.get(path) ?? []);
  }, [files, text]);
  return (
    <Modal className="sheet finder-sheet" aria-label="Changed files" onClose={onClose} light>
      <Finder
        label="Jump to a file"
        text={text}
        onText={setText}
        results={found}
        onChoose={({ path }) => onChoose(path)}
        status={found.length === 0 && "No changed file has such a name."}
        render={(file) => (
          <>
            <ChangeMark change={file.change} />
            <PathLabel path={file.path} />
            <LineCounts added={file.added} removed={file.removed} />
          </>
        )}
      />
    </Modal>
  );
}
