import { Columns2, FoldVertical, ListTree, Rows2, Undo2, UnfoldVertical } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import type { Diff, FileDiff } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { useCommands } from "../commands/useCommands.ts";
import { LineCounts } from "../diff/LineCounts.tsx";
import { confirm } from "../ui/confirm.tsx";
import { withShortcut } from "../ui/keys.ts";
import { Menu } from "../ui/Menu.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { useStore } from "../ui/store.ts";
import { createStored } from "../ui/stored.ts";
import { count } from "../ui/text.ts";
import { attempt } from "../ui/toast.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { StrayComment } from "./comments/StrayComment.tsx";
import { DiffList, type DiffListHandle } from "./DiffList.tsx";
import { JumpList } from "./JumpList.tsx";
import { discard, totalsOf } from "./requests.ts";
import { type Review, ReviewContext } from "./review.ts";
import { useSections } from "./useSections.ts";

const layout = createStored<"inline" | "split">("diff-layout", "inline");
const LAYOUTS = [
  { value: "inline", text: "Inline", icon: <Rows2 /> },
  { value: "split", text: "Split", icon: <Columns2 /> },
] as const;
const JUMP_SHORTCUT = "F";

interface Props {
  diff: Diff;
  shown: boolean;
  startAt: string | undefined;
  canDiscard: boolean;
  /** For the two ends of the bar. */
  before: ReactNode;
  after: ReactNode;
}

export function DiffView({ diff, shown, startAt, canDiscard, before, after }: Props) {
  const chat = useOpenChat();
  const isPhone = useIsPhone();
  const chosenLayout = useStore(layout);
  const isSplit = chosenLayout === "split" && !isPhone;
  const { sections, controls } = useSections(chat.id, diff);
  const list = useRef<DiffListHandle>(null);
  const jumpList = useOverlay<true>();

  const review: Review = useMemo(() => {
    const discardFiles = (files: FileDiff[]) => attempt(() => discard(chat.id, files, diff.checkpoint));
    return { ...controls, diff, isSplit, discard: canDiscard ? discardFiles : undefined };
  }, [controls, diff, isSplit, canDiscard, chat.id]);

  useEffect(() => {
    if (startAt) list.current?.scrollToFile(startAt);
  }, [startAt]);

  async function discardAll() {
    const title = `Discard the changes to ${count(diff.files.length, "file")}?`;
    const text = `They go back to how ${chat.trunk} has them, and the agent is told.`;
    if (await confirm({ title, text, action: "Discard", danger: true })) review.discard?.(diff.files);
  }

  const actions = [
    { id: "expand-files", title: "Expand all files", icon: <UnfoldVertical />, run: () => controls.setAllOpen(true) },
    {
      id: "collapse-files",
      title: "Collapse all files",
      icon: <FoldVertical />,
      run: () => controls.setAllOpen(false),
    },
    canDiscard && { id: "discard-all", title: "Discard all changes…", icon: <Undo2 />, danger: true, run: discardAll },
  ];
  const jump = {
    id: "jump-to-file",
    title: "Jump to a changed file",
    icon: <ListTree />,
    shortcut: JUMP_SHORTCUT,
    run: () => jumpList.open(true),
  };
  useCommands(shown ? [jump, ...actions] : []);

  return (
    <ReviewContext value={review}>
      <div className="pane-bar changes-bar">
        {before}
        <button
          type="button"
          className="button quiet"
          title={withShortcut(jump.title, JUMP_SHORTCUT)}
          aria-haspopup="dialog"
          onClick={jump.run}
        >
          <ListTree /> {count(diff.files.length, "file")} <LineCounts {...totalsOf(diff)} />
        </button>
        <span className="spacer" />
        {!isPhone && <Segmented label="Layout" options={[...LAYOUTS]} value={chosenLayout} onChange={layout.set} />}
        <Menu label="More for these changes" items={actions} />
        {after}
      </div>
      <DiffList ref={list} sections={sections} shown={shown} />
      <StrayComment sections={sections} />
      {jumpList.content && (
        <JumpList
          files={diff.files}
          onClose={jumpList.close}
          onChoose={(path) => {
            jumpList.close();
            list.current?.scrollToFile(path, { focus: true });
          }}
        />
      )}
    </ReviewContext>
  );
}
