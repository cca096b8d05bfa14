import {
  Brain,
  CircleX,
  FileText,
  FolderInput,
  Globe,
  Pencil,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import { EditView } from "../../diff/EditView.tsx";
import { Markdown } from "../../markdown/Markdown.tsx";
import { Disclosure } from "../../ui/Disclosure.tsx";
import { Log } from "../../ui/Log.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { stripEscapes } from "../../ui/text.ts";
import type { RowOf, StepState } from "../model.ts";

const TOOL_ICONS = new Map(
  Object.entries({
    read: <FileText />,
    edit: <Pencil />,
    delete: <Trash2 />,
    move: <FolderInput />,
    search: <Search />,
    execute: <SquareTerminal />,
    think: <Brain />,
    fetch: <Globe />,
  }),
);

export function ToolRow({ row }: { row: RowOf<"tool"> }) {
  const title = row.toolKind === "execute" ? <code>{row.title}</code> : row.title;
  return (
    <Step icon={TOOL_ICONS.get(row.toolKind) ?? <Wrench />} title={title} state={row.state}>
      {row.edits.map((edit, index) => (
        <EditView key={index} edit={edit} />
      ))}
      {row.output && <Markdown text={stripEscapes(row.output)} />}
      {!row.output && row.edits.length === 0 && <p>No output</p>}
    </Step>
  );
}

export function CommandRow({ row }: { row: RowOf<"command"> }) {
  const title = (
    <>
      {row.forLanding ? "Check" : "Setup"} <code>{row.command}</code>
    </>
  );
  return (
    <Step icon={<SquareTerminal />} title={title} state={row.state} openByDefault={row.state === "failed"}>
      {row.log.trim() ? (
        <Log text={row.log} />
      ) : (
        <p>{row.state === "running" ? "Its output appears when it ends" : "No output"}</p>
      )}
    </Step>
  );
}

interface StepProps {
  icon: ReactNode;
  title: ReactNode;
  state: StepState;
  openByDefault?: boolean;
  children: ReactNode;
}

function Step({ icon, title, state, openByDefault, children }: StepProps) {
  const summary = (
    <>
      {state === "running" ? <Spinner /> : state === "failed" ? <CircleX className="tone-bad" /> : icon}
      <span className="step-title">{title}</span>
      {state !== "done" && <span className={state === "running" ? "visually-hidden" : "step-state"}>{state}</span>}
    </>
  );
  return (
    <Disclosure className="step" summary={summary} openByDefault={openByDefault}>
      <div className="step-body">{children}</div>
    </Disclosure>
  );
}
