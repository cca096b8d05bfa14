import { useEffect, useMemo, useState } from "react";
import type { Diff, FileDiff } from "../api/types.ts";
import type { OldLines, Revealed } from "../diff/context.ts";
import { splitLines } from "../diff/patch.ts";
import { fetchFile } from "../files/requests.ts";
import { startsOpen, toSection } from "./items.ts";
import { fetchDiff } from "./requests.ts";

export type SectionControls = ReturnType<typeof useSections>["controls"];

/** A diff's files as the reader has arranged them: open or not, with more context, with patches that were too large. */
export function useSections(chatId: string, diff: Diff) {
  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [revealed, setRevealed] = useState<ReadonlyMap<string, Revealed>>(new Map());
  const [loaded, setLoaded] = useState<ReadonlyMap<string, { file: FileDiff; of: Diff }>>(new Map());

  const controls = useMemo(
    () => ({
      setOpen: (path: string, isOpen: boolean) => setOpened((all) => new Map(all).set(path, isOpen)),
      setAllOpen: (isOpen: boolean) => setOpened(new Map(diff.files.map(({ path }) => [path, isOpen]))),

      async reveal(file: FileDiff, range: OldLines) {
        const key = oldVersion(diff, file);
        let lines = revealed.get(key)?.lines;
        if (!lines) {
          const text = (await fetchFile(chatId, file.old_path ?? file.path, diff.from))?.text;
          if (text == null)
            throw new Error("More lines can be shown only of a UTF-8 file of up to 1 MB. Use a terminal.");
          lines = splitLines(text);
        }
        setRevealed((all) => new Map(all).set(key, { lines, ranges: [...(all.get(key)?.ranges ?? []), range] }));
      },

      async loadPatch({ path, old_path }: FileDiff) {
        const query = { path, old_path: old_path ?? undefined, from: diff.from, commit: diff.checkpoint };
        const file = (await fetchDiff(chatId, query)).files.find((each) => each.path === path);
        if (file?.patch == null) throw new Error("It is too large even on its own. Use a terminal.");
        setLoaded((all) => new Map(all).set(path, { file, of: diff }));
      },
    }),
    [chatId, diff, revealed],
  );

  // A patch that was asked for follows new checkpoints too. If that fails, it is offered again.
  useEffect(() => {
    for (const file of diff.files) {
      if (file.patch != null || (loaded.get(file.path)?.of ?? diff) === diff) continue;
      const forget = () => setLoaded((all) => new Map([...all].filter(([path]) => path !== file.path)));
      controls.loadPatch(file).catch(forget);
    }
  }, [diff, loaded, controls]);

  const sections = useMemo(
    () =>
      diff.files.map((listed) => {
        const file = (listed.patch == null && loaded.get(listed.path)?.file) || listed;
        return toSection(
          file,
          opened.get(file.path) ?? startsOpen(file),
          revealed.size > 0 ? revealed.get(oldVersion(diff, file)) : undefined,
        );
      }),
    [diff, opened, revealed, loaded],
  );

  return { sections, controls };
}

const oldVersion = (diff: Diff, file: FileDiff) => `${diff.from}:${file.old_path ?? file.path}`;
