import fuzzysort from "fuzzysort";
import { useMemo } from "react";
import type { SlashCommand } from "../api/types.ts";
import { findPaths } from "../files/findPaths.ts";
import { folderOf, nameOf } from "../files/tree.ts";
import { useFileList } from "../files/useFileList.ts";
import type { Trigger } from "./mentions.ts";
import "./suggestions.css";

const MOST = 30;

export interface FileSource {
  chatId: string;
  filesSeq: number;
}

interface Suggestion {
  value: string;
  name: string;
  detail: string;
}

const ofPath = (path: string): Suggestion => ({ value: path, name: nameOf(path), detail: folderOf(path) });

const ofCommand = ({ name, description }: SlashCommand): Suggestion => ({
  value: name,
  name: `/${name}`,
  detail: description,
});

/** `note` says why there are none, where that is not plain. */
export function useSuggestions(trigger: Trigger | undefined, commands: SlashCommand[], files: FileSource | undefined) {
  const { sign, query = "" } = trigger ?? {};
  const wantsFiles = sign === "@" && files !== undefined;
  const { data, error } = useFileList(files?.chatId ?? "", wantsFiles ? files.filesSeq : undefined);
  const paths = wantsFiles ? data?.paths : undefined;

  const matches = useMemo(() => {
    if (!paths || !query) return paths?.slice(0, MOST) ?? [];
    return findPaths(query, paths).slice(0, MOST);
  }, [paths, query]);

  if (sign === "/") {
    const found = query
      ? fuzzysort.go(query, commands, { key: "name", limit: MOST, threshold: 0 }).map(({ obj }) => obj)
      : commands;
    return { suggestions: found.map(ofCommand), note: undefined };
  }
  return {
    suggestions: matches.map(ofPath),
    note: wantsFiles && !paths ? (error?.message ?? "Listing the files…") : undefined,
  };
}

interface Props {
  id: string;
  suggestions: Suggestion[];
  note: string | undefined;
  active: number;
  onAccept: (value: string) => void;
}

const scrollTo = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });

export function Suggestions({ id, suggestions, note, active, onAccept }: Props) {
  if (note) return <output className="suggestions">{note}</output>;
  if (suggestions.length === 0) return null;
  return (
    // The focus stays in the text, which also takes the keys.
    // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- a select would take the focus
    <div
      id={id}
      className="suggestions"
      role="listbox"
      aria-label="Suggestions"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.map(({ value, name, detail }, index) => (
        <button
          key={value}
          ref={index === active ? scrollTo : undefined}
          id={`${id}-${index}`}
          type="button"
          // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- as above
          role="option"
          aria-selected={index === active}
          tabIndex={-1}
          onClick={() => onAccept(value)}
        >
          <strong className="truncate">{name}</strong> <span className="truncate">{detail}</span>
        </button>
      ))}
    </div>
  );
}
