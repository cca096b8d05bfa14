import { useMemo } from "react";
import { useOpenChat } from "../../chat/openChat.ts";
import { linesShown, type Section } from "../items.ts";
import { commentOn, type LineRange, locate } from "./anchor.ts";
import type { PlacedComment } from "./CommentBox.tsx";
import { reviseWriting, startWriting, useComments } from "./comments.ts";
import { askForCaret } from "./useCaret.ts";
import { useLinePicking } from "./useLinePicking.ts";

const NONE: never[] = [];

/** One file's comments at their lines, and the means to add one. */
export function useFileComments(section: Section) {
  const chat = useOpenChat();
  const { all, beingWritten } = useComments(chat.id);
  const { path } = section.file;

  const comments: PlacedComment[] = useMemo(() => {
    const own = chat.canSteer ? all.filter((comment) => comment.path === path) : [];
    if (own.length === 0) return NONE;
    const lines = linesShown(section);
    return own.map((comment) => ({ comment, place: locate(comment, lines), isBeingWritten: comment === beingWritten }));
  }, [all, beingWritten, section, path, chat.canSteer]);

  const { picked, handlers } = useLinePicking((range: LineRange, isExtending) => {
    const open = comments.find(({ isBeingWritten }) => isBeingWritten);
    const on = (lines: LineRange, text: string) => commentOn(path, linesShown(section), lines, text);
    if (isExtending && open?.place?.removed === range.removed) {
      const [first, last] = [Math.min(open.place.first, range.first), Math.max(open.place.first, range.last)];
      reviseWriting(chat.id, on({ ...range, first, last }, open.comment.text));
      askForCaret();
    } else {
      startWriting(chat.id, { comment: on(range, "") });
    }
  });

  return { comments, picked, handlers };
}
