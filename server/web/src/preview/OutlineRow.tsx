import { FileCode } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useId, useSyncExternalStore } from "react";
import { useOpenChat } from "../chat/openChat.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { createStore } from "../ui/store.ts";
import { useLink, usePage } from "./link.ts";

export interface ListProps {
  filesSeq: number;
  /** Whether any of these passes the filter. */
  fits: (...texts: string[]) => boolean;
}

/** The row whose part of the page is outlined. A press makes the page scroll to it; passing over does not. */
const active = createStore<{ row: string; reveal: boolean } | undefined>(undefined);

interface Props {
  /** Starts outlining, and with `false` stops. */
  outline: (on: boolean, reveal: boolean) => void;
  source: { path: string; line?: number } | undefined;
  name: string;
  detail: string;
  before?: ReactNode;
  after?: ReactNode;
}

export function OutlineRow({ outline, source, name, detail, before, after }: Props) {
  const { openFile } = useOpenChat();
  const row = useId();
  const mine = useSyncExternalStore(active.subscribe, () => (active.get()?.row === row ? active.get() : undefined));
  const version = usePage("version");
  const show = useEffectEvent(outline);
  useEffect(() => {
    if (!mine) return;
    show(true, mine.reveal);
    return () => show(false, false);
  }, [mine, version]);

  const enter = () => active.get()?.row !== row && active.set({ row, reveal: false });
  const leave = () => active.get()?.row === row && active.set(undefined);
  const place = source?.line ? `${source.path}:${source.line}` : source?.path;
  return (
    <li
      className="outline-row"
      data-active={Boolean(mine)}
      onPointerEnter={({ pointerType }) => pointerType === "mouse" && enter()}
      onPointerLeave={({ pointerType }) => pointerType === "mouse" && leave()}
    >
      <button type="button" onFocus={enter} onBlur={leave} onClick={() => active.set({ row, reveal: true })}>
        {before}
        <span className="outline-row-text">
          <span className="truncate">{name}</span>{" "}
          <span className="truncate tone-muted" title={detail}>
            {detail}
            {mine && <Found isAlone={!detail} />}
          </span>
        </span>
        {after}
      </button>
      {source && (
        <IconButton label={`Open ${place}`} icon={<FileCode />} onClick={() => openFile(source.path, source.line)} />
      )}
    </li>
  );
}

/** Says so when the page shows no outline, lest that be taken for a fault. */
function Found({ isAlone }: { isAlone: boolean }) {
  const { store } = useLink();
  const remark = useSyncExternalStore(store.subscribe, () => {
    const { outline } = store.get();
    if (!outline || outline.boxes.length > 0) return "";
    return outline.total > 0 ? "out of view" : "not on this page";
  });
  return remark && <em>{isAlone ? remark : ` · ${remark}`}</em>;
}

/** A list that has no rows, or not yet. */
export function NoRows({ isLoaded, error, children }: { isLoaded: boolean; error?: Error; children: ReactNode }) {
  if (error) return <Problem error={error} />;
  return isLoaded ? <p className="side-panel-note">{children}</p> : <Loading />;
}

/** More than anyone scrolls through. The filter reaches the rest. */
export const MOST_ROWS = 300;

export const MoreRows = ({ total }: { total: number }) =>
  total > MOST_ROWS && <p className="side-panel-note">Filter to see the other {total - MOST_ROWS}.</p>;
