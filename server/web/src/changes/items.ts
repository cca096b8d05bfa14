// Flattens a diff into what the list virtualises. No line is parsed until it is drawn.

import type { FileDiff } from "../api/types.ts";
import { type Gap, type Revealed, withContext } from "../diff/context.ts";
import { type DiffLine, type Hunk, linesOf, pairUp, parseHunks } from "../diff/patch.ts";

export interface Section {
  file: FileDiff;
  isOpen: boolean;
  parts: (Hunk | Gap)[];
}

type Content =
  | { kind: "header" }
  | { kind: "note" }
  | { kind: "gap"; gap: Gap }
  /** The `chunk`th of the `chunks` that share a hunk's rows. */
  | { kind: "lines"; hunk: Hunk; chunk: number; chunks: number };

/** A `key` outlasts new checkpoints, which keeps the reader's place. `size` is a guess, in pixels. */
export type Item = Content & { key: string; size: number; section: Section };

export type LinesItem = Extract<Item, { kind: "lines" }>;

/** One line, or the two sides of a split view. */
export type Row = (DiffLine | undefined)[];

const LINES_PER_CHUNK = 16;
const SIZES = { header: 38, note: 44, gap: 28, line: 20 };
const LOCKFILE = /(^|\/)([^/]+\.lockb?|(package-lock|npm-shrinkwrap|packages\.lock)\.json|pnpm-lock\.yaml|go\.sum)$/;

export const isLockfile = (path: string) => LOCKFILE.test(path);
export const startsOpen = ({ path, change, binary }: FileDiff) => !isLockfile(path) && (change !== "deleted" || binary);

const parsed = new WeakMap<FileDiff, Hunk[]>();

export function toSection(file: FileDiff, isOpen: boolean, revealed: Revealed | undefined): Section {
  if (!isOpen) return { file, isOpen, parts: [] };
  const hunks = parsed.get(file) ?? parseHunks(file.patch ?? "");
  parsed.set(file, hunks);
  return { file, isOpen, parts: withContext(hunks, revealed) };
}

export const linesShown = ({ parts }: Section): DiffLine[] =>
  parts.flatMap((part) => ("body" in part ? linesOf(part) : []));

export function toItems(sections: Section[]): Item[] {
  const items: Item[] = [];
  for (const section of sections) {
    const { path } = section.file;
    items.push({ kind: "header", key: path, size: SIZES.header, section });
    if (section.isOpen && section.parts.length === 0)
      items.push({ kind: "note", key: `${path}\0`, size: SIZES.note, section });
    for (const part of section.parts) {
      if (!("body" in part)) {
        items.push({ kind: "gap", key: `${path}\0to ${part.to}`, size: SIZES.gap, section, gap: part });
        continue;
      }
      const rows = Math.max(part.oldCount, part.newCount);
      const chunks = Math.ceil(rows / LINES_PER_CHUNK);
      for (let chunk = 0; chunk < chunks; chunk++) {
        const size = Math.min(rows - chunk * LINES_PER_CHUNK, LINES_PER_CHUNK) * SIZES.line;
        items.push({
          kind: "lines",
          key: `${path}\0${hunkKey(part)} ${chunk}`,
          size,
          section,
          hunk: part,
          chunk,
          chunks,
        });
      }
    }
  }
  return items;
}

/** A file that becomes a link has two hunks at its first line: one with the old lines, and one with none. */
export const hunkKey = ({ oldStart, oldCount }: Hunk) => (oldCount > 0 ? oldStart : -oldStart);

export function rowsOf(hunk: Hunk, { change }: FileDiff, isSplit: boolean): Row[] {
  // A file that only one side has would leave half of a split view empty.
  const isPaired = isSplit && change !== "added" && change !== "deleted";
  return isPaired ? pairUp(linesOf(hunk)) : linesOf(hunk).map((line) => [line]);
}

/** Chunks are filled from the top, so that lines added at the end move none above them. */
export const firstRowOf = (chunk: number, chunks: number, rows: Row[]) =>
  Math.round(chunk * Math.max(rows.length / chunks, LINES_PER_CHUNK));
