import { ChevronLeft, Copy, FileQuestion, FileX, History, Link2, Save, Search, Undo2 } from "lucide-react";
import { useRef } from "react";
import type { FileContent } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { useCommands } from "../commands/useCommands.ts";
import { Boundary } from "../ui/Boundary.tsx";
import { copyText } from "../ui/clipboard.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { withShortcut } from "../ui/keys.ts";
import { lazily } from "../ui/lazy.ts";
import { Menu } from "../ui/Menu.tsx";
import { Loading, NotLoaded, Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { fileSize } from "../ui/text.ts";
import { toast } from "../ui/toast.tsx";
import { Conflict } from "./editor/Conflict.tsx";
import type { EditorHandle } from "./editor/Editor.tsx";
import { useEditing } from "./editor/useEditing.ts";
import { PathLabel } from "./PathLabel.tsx";
import { isImage, Picture } from "./Picture.tsx";

const Editor = lazily("Editor", () => import("./editor/Editor.tsx"));

const MAX_TEXT_BYTES = 1 << 20;

export function OpenFile({
  path,
  line,
  filesSeq,
}: {
  path: string;
  line: number | undefined;
  filesSeq: number | undefined;
}) {
  const chat = useOpenChat();
  const editing = useEditing(chat.id, path, filesSeq);
  const { file, text, unsaved } = editing;
  const editor = useRef<EditorHandle>(null);
  const isText = file !== undefined && text !== undefined;
  const isEditable = isText && chat.canSteer;

  const dropEdit = () => toast("Dropped your edits", { label: "Undo", run: editing.dropEdit() });
  const find = {
    id: "find-in-file",
    title: "Find in this file",
    icon: <Search />,
    shortcut: "Mod+F",
    run: () => editor.current?.find(),
  };
  const save = { id: "save-file", title: "Save the file", icon: <Save />, shortcut: "Mod+S", run: editing.save };
  useCommands(filesSeq === undefined ? [] : [isEditable && save, isText && find]);

  return (
    <>
      <div className="pane-bar file-bar">
        <IconButton
          className="files-back"
          label="All files"
          icon={<ChevronLeft />}
          onClick={() => chat.show("files", {})}
        />
        <h2 title={path}>
          <PathLabel path={path} />
        </h2>
        <output className={unsaved || (isText && !isEditable) ? "badge" : undefined}>
          {unsaved ? "Unsaved" : isText && !isEditable && "Read-only"}
        </output>
        <span className="spacer" />
        {isText && <IconButton label={find.title} icon={find.icon} shortcut={find.shortcut} onClick={find.run} />}
        <Menu
          label="More for this file"
          items={[
            { title: "History of this file", icon: <History />, run: () => chat.show("history", { path }) },
            { title: "Copy the path", icon: <Copy />, run: () => copyText(path) },
            unsaved && { title: "Drop my edits", icon: <Undo2 />, danger: true, run: dropEdit },
          ]}
        />
        {isEditable && (
          <button
            type="button"
            className={unsaved ? "button primary" : "button"}
            title={withShortcut("Save", save.shortcut)}
            disabled={!editing.canSave}
            onClick={save.run}
          >
            {editing.isSaving && <Spinner />}
            Save
          </button>
        )}
      </div>
      <Problem error={editing.saveError ?? (file === undefined ? undefined : editing.error)} />
      {editing.hasConflict && unsaved && (
        <Conflict
          path={path}
          mine={unsaved}
          theirs={file?.text ?? undefined}
          onResolve={editing.resolve}
          onDrop={dropEdit}
        />
      )}
      {isText ? (
        <Boundary>
          <Editor ref={editor} path={path} text={text} line={line} isReadOnly={!isEditable} onChange={editing.edit} />
        </Boundary>
      ) : (
        <NotText path={path} file={file} error={editing.error} />
      )}
    </>
  );
}

function NotText({
  path,
  file,
  error,
}: {
  path: string;
  file: FileContent | null | undefined;
  error: Error | undefined;
}) {
  if (file === undefined) {
    if (!error) return <Loading />;
    return <NotLoaded title="This file could not be opened" error={error} />;
  }
  if (file === null) {
    return (
      <Placeholder icon={<FileX />} title="There is no such file">
        <p>It was removed or renamed, or git ignores it.</p>
      </Placeholder>
    );
  }
  if (file.link != null) {
    return (
      <Placeholder icon={<Link2 />} title="A symbolic link">
        <p>
          It points to <code>{file.link}</code>
        </p>
      </Placeholder>
    );
  }
  const size = fileSize(file.size);
  if (isImage(path)) return <Picture label={size} path={path} commit={file.checkpoint} />;
  const isLarge = file.size > MAX_TEXT_BYTES;
  return (
    <Placeholder icon={<FileQuestion />} title={isLarge ? "Too large to open here" : "A binary file"}>
      <p>{isLarge ? `It is ${size}, and the limit is 1 MB. Use a terminal.` : `It is ${size}, and not UTF-8 text.`}</p>
    </Placeholder>
  );
}
