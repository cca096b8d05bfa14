import { ChevronRight, File } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useMemo, useRef, useState } from "react";
import type { FileChange } from "../api/types.ts";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { ChangeMark } from "./ChangeMark.tsx";
import { folderOf, foldersAbove, type TreeRow, treeRows } from "./tree.ts";
import { useRowList } from "./useRowList.ts";

const INDENT = 12;
const TYPING_MS = 700;

interface Props {
  paths: string[];
  changes: ReadonlyMap<string, FileChange>;
  unsaved: ReadonlySet<string>;
  selected: string | undefined;
  onOpen: (path: string) => void;
}

export function FileTree({ paths, changes, unsaved, selected, onOpen }: Props) {
  const id = useId();
  const [open, setOpen] = useState<ReadonlySet<string>>(new Set());
  const [cursor, setCursor] = useState<string>();
  const [revealed, setRevealed] = useState<string>();
  if (selected && selected !== revealed) {
    setRevealed(selected);
    setCursor(selected);
    setOpen(new Set([...open, ...foldersAbove(selected)]));
  }

  const rows = useMemo(() => treeRows(paths, open), [paths, open]);
  const changedFolders = useMemo(() => new Set([...changes.keys()].flatMap(foldersAbove)), [changes]);
  const active = useMemo(
    () =>
      Math.max(
        rows.findIndex(({ path }) => path === cursor),
        0,
      ),
    [rows, cursor],
  );
  const { scroller, totalHeight, drawn, scrollTo } = useRowList(rows.length, useIsPhone() ? 40 : 26, active);
  const scrolledFor = useRef<string>(undefined);
  useEffect(() => {
    if (scrolledFor.current !== cursor) scrollTo(active);
    scrolledFor.current = cursor;
  }, [cursor, active, scrollTo]);

  function activate({ path, isFolder }: TreeRow) {
    setCursor(path);
    if (!isFolder) return onOpen(path);
    const next = new Set(open);
    if (!next.delete(path)) next.add(path);
    setOpen(next);
  }

  const typed = useRef({ text: "", at: 0 });
  function typeAhead({ key, timeStamp }: KeyboardEvent) {
    const text = (timeStamp - typed.current.at < TYPING_MS ? typed.current.text : "") + key.toLowerCase();
    typed.current = { text, at: timeStamp };
    const fits = ({ name }: TreeRow) => name.toLowerCase().startsWith(text);
    const first = text.length > 1 ? active : active + 1;
    setCursor((rows.find((row, index) => index >= first && fits(row)) ?? rows.find(fits))?.path ?? cursor);
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[active];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const moveTo = (index: number) => setCursor(rows[Math.min(Math.max(index, 0), rows.length - 1)]?.path);
    const isOpen = row.isFolder && open.has(row.path);
    const actions: Record<string, () => void> = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => moveTo(active - 1),
      Home: () => moveTo(0),
      End: () => moveTo(Infinity),
      ArrowRight: () => (isOpen ? moveTo(active + 1) : row.isFolder && activate(row)),
      ArrowLeft: () => (isOpen ? activate(row) : setCursor(folderOf(row.path) || row.path)),
      Enter: () => activate(row),
      " ": () => activate(row),
    };
    const action = actions[event.key] ?? (event.key.length === 1 ? () => typeAhead(event) : undefined);
    if (action) event.preventDefault();
    action?.();
  }

  return (
    <div
      ref={scroller}
      role="tree"
      aria-label="Files"
      aria-activedescendant={`${id}-${active}`}
      tabIndex={0}
      className="scroller row-list file-tree"
      onKeyDown={onKeyDown}
    >
      <div style={{ height: totalHeight }} />
      {drawn.map(({ index, style }) => {
        const row = rows[index];
        if (!row) return null;
        const change = changes.get(row.path);
        return (
          // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the tree keeps the focus
          <div
            key={row.path}
            id={`${id}-${index}`}
            role="treeitem"
            aria-level={row.level}
            aria-posinset={row.position}
            aria-setsize={row.siblings}
            aria-expanded={row.isFolder ? open.has(row.path) : undefined}
            aria-selected={row.path === selected}
            data-active={index === active || undefined}
            title={row.path}
            style={{ ...style, paddingLeft: 8 + (row.level - 1) * INDENT }}
            onClick={() => activate(row)}
          >
            {row.isFolder ? <ChevronRight /> : <File />}
            <span className="truncate">{row.name}</span>
            {unsaved.has(row.path) && <span className="badge">unsaved</span>}
            {change && <ChangeMark change={change} />}
            {row.isFolder && changedFolders.has(row.path) && (
              <span className="change-mark tone-warn" title="Has changes">
                <span aria-hidden>•</span>
                <span className="visually-hidden">has changes</span>
              </span>
            )}
          </div>
        );
      })}
    </div>
  );
}
