import { FileCode, Search, TextSearch } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState } from "react";
import { useChangedFiles } from "../changes/requests.ts";
import { type PaneProps, useOpenChat } from "../chat/openChat.ts";
import { usePaneQuery } from "../chat/usePaneQuery.ts";
import { useCommands } from "../commands/useCommands.ts";
import { Loading, Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { useUnsavedPaths } from "./editor/unsaved.ts";
import { FileSearch } from "./FileSearch.tsx";
import { FileTree } from "./FileTree.tsx";
import { OpenFile } from "./OpenFile.tsx";
import { useFileList } from "./useFileList.ts";
import "./files.css";

export function Files({ transcript, shown }: PaneProps) {
  const { path, line } = usePaneQuery(shown);
  return <FilesAt path={path} line={Number(line) || undefined} filesSeq={shown ? transcript.filesSeq : undefined} />;
}

interface Props {
  path: string | undefined;
  line: number | undefined;
  /** Undefined while the pane is out of view. */
  filesSeq: number | undefined;
}

const FilesAt = memo(function FilesAt({ path, line, filesSeq }: Props) {
  const chat = useOpenChat();
  const { data: list, error } = useFileList(chat.id, filesSeq);
  const changed = useChangedFiles(chat.id, filesSeq).data;
  const changes = useMemo(() => new Map(changed?.files.map((file) => [file.path, file.change])), [changed]);
  const unsaved = useUnsavedPaths(chat.id);

  // A new object each time that the field is asked for.
  const [search, setSearch] = useState<{ inContents: boolean }>();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!search) return;
    field.current?.focus();
    field.current?.select();
  }, [search]);

  function startSearch(inContents: boolean) {
    // In a narrow pane, the open file covers the search.
    if (!field.current?.offsetParent) chat.show("files", {});
    setSearch({ inContents });
  }
  useCommands(
    filesSeq === undefined
      ? []
      : [
          {
            id: "find-file",
            title: "Find a file by name",
            icon: <Search />,
            shortcut: "F",
            run: () => startSearch(false),
          },
          {
            id: "search-files",
            title: "Search in files",
            icon: <TextSearch />,
            shortcut: "Mod+Shift+F",
            run: () => startSearch(true),
          },
        ],
  );

  return (
    <div className="files" data-has-file={Boolean(path)}>
      <div className="files-side">
        <FileSearch ref={field} list={list} inContents={search?.inContents ?? false} onInContents={startSearch}>
          <Problem error={error} />
          {!list && !error && <Loading />}
          {list?.paths.length === 0 && <p className="finder-status">There are no files yet.</p>}
          {list && list.paths.length > 0 && (
            <FileTree paths={list.paths} changes={changes} unsaved={unsaved} selected={path} onOpen={chat.openFile} />
          )}
        </FileSearch>
      </div>
      <div className="files-main">
        {path ? (
          <OpenFile key={path} path={path} line={line} filesSeq={filesSeq} />
        ) : (
          <Placeholder icon={<FileCode />} title="No file is open">
            <p>Choose one to {chat.canSteer ? "read or edit" : "read"} it. Files that git ignores are not listed.</p>
          </Placeholder>
        )}
      </div>
    </div>
  );
});
