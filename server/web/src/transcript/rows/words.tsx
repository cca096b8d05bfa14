import { Brain } from "lucide-react";
import { useRef } from "react";
import { Markdown } from "../../markdown/Markdown.tsx";
import type { RowOf } from "../model.ts";
import { useHeldWhileSelected } from "../selection.ts";
import { Step } from "./Step.tsx";

function Words({ text, className }: { text: string; className: string }) {
  const element = useRef<HTMLDivElement>(null);
  return (
    <div ref={element} className={className}>
      <Markdown text={useHeldWhileSelected(text, element)} />
    </div>
  );
}

export function ReplyRow({ row }: { row: RowOf<"reply"> }) {
  return (
    <div data-reply>
      <Words className="reply" text={row.text} />
    </div>
  );
}

export function ThoughtRow({ row, open }: { row: RowOf<"thought">; open: boolean }) {
  const gist = row.text.slice(0, 160).trim().split("\n", 1)[0]?.replace(/[*`#]/g, "");
  return (
    <Step
      icon={<Brain />}
      title={
        <>
          Thinking <span className="step-detail gist">{gist}</span>
        </>
      }
      open={open}
    >
      <Words className="aside" text={row.text} />
    </Step>
  );
}
