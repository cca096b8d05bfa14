import type { ReactNode } from "react";
import { useOpenChat } from "../chat/openChat.ts";
import { useFileComments } from "./comments/useFileComments.ts";
import { type Drawn, type Measure, runsOf } from "./drawn.ts";
import { FileHeader } from "./FileHeader.tsx";
import { FileNote } from "./FileNote.tsx";
import { GapRow } from "./GapRow.tsx";
import { HunkStretch, stretchKey } from "./HunkStretch.tsx";

interface Props {
  /** The file's header, then whichever of its items are in view. */
  drawn: [Drawn, ...Drawn[]];
  measure: Measure;
  scrollToFile: (path: string) => void;
}

export function FileSection({ drawn: [header, ...body], measure, scrollToFile }: Props) {
  const { canSteer } = useOpenChat();
  const { section } = header.item;
  const { comments, picked, handlers } = useFileComments(section);
  const top = header.at.start;

  const place = ({ item, at }: Drawn, content: ReactNode) => (
    <div key={item.key} ref={measure} data-index={at.index} className="diff-item" style={{ top: at.start - top }}>
      {content}
    </div>
  );

  return (
    <div
      role="group"
      aria-label={section.file.path}
      className="diff-file diff-lines"
      style={{ top, height: (body.at(-1) ?? header).at.end - top }}
      {...(canSteer && handlers)}
    >
      <div ref={measure} data-index={header.at.index} className="diff-file-header">
        <FileHeader
          file={section.file}
          isOpen={section.isOpen}
          comments={comments.length}
          scrollToFile={scrollToFile}
        />
      </div>
      {runsOf(body, ({ item }) => stretchKey(item)).map((run) => {
        const [{ item }] = run;
        if (item.kind === "gap") return place(run[0], <GapRow file={section.file} gap={item.gap} />);
        if (item.kind !== "lines") return place(run[0], <FileNote file={section.file} />);
        return (
          <HunkStretch
            key={stretchKey(item)}
            first={item}
            drawn={run}
            place={place}
            comments={comments}
            picked={picked}
          />
        );
      })}
    </div>
  );
}
