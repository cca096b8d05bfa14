import { useChangedFiles } from "../changes/requests.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { LineCounts } from "../diff/LineCounts.tsx";
import { folderOf, nameOf } from "../files/tree.ts";
import type { OutlineFile } from "./outlineFile.ts";
import { type ListProps, MoreRows, MOST_ROWS, NoRows, OutlineRow } from "./OutlineRow.tsx";

export function ChangedFiles({ filesSeq, fits, outlineFile }: ListProps & { outlineFile: OutlineFile }) {
  const { id, trunk } = useOpenChat();
  const { data, error } = useChangedFiles(id, filesSeq);
  const present = data?.files.filter(({ change }) => change !== "deleted") ?? [];
  const files = present.filter(({ path }) => fits(path));
  if (files.length === 0) {
    return (
      <NoRows isLoaded={Boolean(data)} error={error}>
        {present.length > 0
          ? "No changed file matches."
          : `Files that differ from ${trunk} appear here. Point at one to outline what it draws.`}
      </NoRows>
    );
  }
  return (
    <>
      <ul aria-label="Changed files">
        {files.slice(0, MOST_ROWS).map(({ path, added, removed }) => (
          <OutlineRow
            key={path}
            name={nameOf(path)}
            detail={folderOf(path)}
            source={{ path }}
            outline={(on, reveal) => outlineFile(on ? path : undefined, reveal)}
            after={<LineCounts added={added} removed={removed} />}
          />
        ))}
      </ul>
      <MoreRows total={files.length} />
    </>
  );
}
