import { Fragment, memo, type ReactNode, useMemo } from "react";
import { useOpenChat } from "../chat/openChat.ts";
import { LineText } from "../diff/LineText.tsx";
import type { DiffLine } from "../diff/patch.ts";
import { useLineTokens } from "../diff/useLineTokens.ts";
import type { Token } from "../highlight/tokens.ts";
import { isInRange, type LineRange, numberOn } from "./comments/anchor.ts";
import { CommentBox, type PlacedComment } from "./comments/CommentBox.tsx";
import type { Drawn } from "./drawn.ts";
import { firstRowOf, hunkKey, type Item, type LinesItem, type Row, rowsOf } from "./items.ts";
import { useReview } from "./review.ts";

/** So many chunks are highlighted together: enough for most files to parse whole, and few enough to be quick. */
const CHUNKS_PER_STRETCH = 32;

interface Marks {
  comments: PlacedComment[];
  picked: LineRange | undefined;
}

interface Props extends Marks {
  first: LinesItem;
  drawn: Drawn[];
  place: (drawn: Drawn, content: ReactNode) => ReactNode;
}

export const stretchKey = (item: Item) =>
  item.kind === "lines" ? `${hunkKey(item.hunk)} ${Math.floor(item.chunk / CHUNKS_PER_STRETCH)}` : item.key;

export function HunkStretch({ first: { hunk, chunk, chunks, section }, drawn, place, ...marks }: Props) {
  const { isSplit } = useReview();
  const start = chunk - (chunk % CHUNKS_PER_STRETCH);

  const { rowsByChunk, lines } = useMemo(() => {
    const rows = rowsOf(hunk, section.file, isSplit);
    const edge = (index: number) => firstRowOf(start + index, chunks, rows);
    const length = Math.min(CHUNKS_PER_STRETCH, chunks - start);
    const rowsByChunk = Array.from({ length }, (_, index) => rows.slice(edge(index), edge(index + 1)));
    return { rowsByChunk, lines: [...new Set(rowsByChunk.flat(2))].filter((line) => line !== undefined) };
  }, [hunk, section.file, isSplit, start, chunks]);
  const tokens = useLineTokens(lines, section.file.path);

  return drawn.map((each) => {
    const rows = each.item.kind === "lines" && rowsByChunk[each.item.chunk - start];
    return rows && place(each, <Chunk rows={rows} tokens={tokens} {...marks} />);
  });
}

const Chunk = memo(function Chunk({
  rows,
  tokens,
  comments,
  picked,
}: Marks & { rows: Row[]; tokens: Map<DiffLine, Token[] | undefined> }) {
  const { canSteer } = useOpenChat();
  const ranges = [picked, ...comments.map(({ place }) => (place?.isOutdated ? undefined : place))].filter(
    (range) => range !== undefined,
  );

  function cell(line: DiffLine | undefined, isTabStop: boolean, key?: number) {
    if (!line) return <div key={key} className="diff-line" data-kind="absent" />;
    const numbers = { className: "diff-gutter", "data-old": line.oldNumber, "data-new": line.newNumber };
    const name = line.newNumber ? `line ${line.newNumber}` : `old line ${line.oldNumber}`;
    return (
      <div
        key={key}
        className="diff-line"
        data-kind={line.kind}
        data-picked={ranges.some((range) => isInRange(line, range)) || undefined}
      >
        {canSteer ? (
          <button type="button" aria-label={`Comment on ${name}`} tabIndex={isTabStop ? 0 : -1} {...numbers} />
        ) : (
          <span {...numbers} />
        )}
        <LineText line={line} tokens={tokens.get(line)} />
      </div>
    );
  }

  return rows.map((row, index) => (
    <Fragment key={index}>
      {row.length === 1 ? (
        cell(row[0], index === 0)
      ) : (
        <div className="diff-pair">
          {row.map((line, side) => cell(line, index === 0 && line === row.find(Boolean), side))}
        </div>
      )}
      {comments.map(
        (placed, key) =>
          row.some((line) => line && placed.place && numberOn(line, placed.place.removed) === placed.place.last) && (
            <CommentBox key={placed.isBeingWritten ? "form" : key} {...placed} />
          ),
      )}
    </Fragment>
  ));
});
