import {
  Brain,
  FilePen,
  FileText,
  FolderInput,
  Globe,
  Pencil,
  Search,
  SquareTerminal,
  Trash2,
  Undo2,
  Wrench,
} from "lucide-react";
import { EditView } from "../../diff/EditView.tsx";
import { FileLink } from "../../markdown/FileLink.tsx";
import { Markdown } from "../../markdown/Markdown.tsx";
import { outlineFile } from "../../preview/bridge.ts";
import { Log } from "../../ui/Log.tsx";
import { count, stripEscapes } from "../../ui/text.ts";
import type { RowOf, StepState } from "../model.ts";
import { Step } from "./Step.tsx";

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

export function ToolRow({ row, open }: { row: RowOf<"tool">; open: boolean }) {
  const title = stripEscapes(row.title);
  const path = row.edits[0]?.path;
  const step = (
    <Step
      icon={TOOL_ICONS.get(row.toolKind) ?? <Wrench />}
      title={row.toolKind === "execute" ? <code>{title}</code> : title}
      state={row.state}
      open={open}
    >
      <ToolResult row={row} />
    </Step>
  );
  return (
    <div
      onPointerEnter={path ? () => outlineFile(path) : undefined}
      onPointerLeave={path ? () => outlineFile(undefined) : undefined}
    >
      {step}
    </div>
  );
}

export function ToolResult({ row: { edits, output, state } }: { row: RowOf<"tool"> }) {
  return (
    <>
      {edits.map((edit, index) => (
        <EditView key={index} edit={edit} />
      ))}
      {output && (
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it
        <div className="tool-output" tabIndex={0}>
          <Markdown text={output} />
        </div>
      )}
      {!output && edits.length === 0 && <NoOutput state={state} />}
    </>
  );
}

const NoOutput = ({ state }: { state: StepState }) => (
  <p className="aside">{state === "running" ? "Its output appears when it ends" : "No output"}</p>
);

export const Output = ({ text, state }: { text: string; state: StepState }) =>
  text.trim() ? <Log text={text} /> : <NoOutput state={state} />;

export function CommandRow({ row }: { row: RowOf<"command"> }) {
  const title = (
    <>
      {row.forLanding ? "Landing" : "Setup"} <code>{row.command}</code>
    </>
  );
  return (
    <Step icon={<SquareTerminal />} title={title} state={row.state} open={row.state === "failed"}>
      <Output text={row.log} state={row.state} />
    </Step>
  );
}

/** A person's own `!command`. They ran it for its output, so it starts open. */
export function ShellRow({ row: { command, state, exit, output } }: { row: RowOf<"shell"> }) {
  return (
    <Step
      icon={<SquareTerminal />}
      title={<code>!{command}</code>}
      detail={exit ? `exit ${exit}` : undefined}
      state={state}
      open={state !== "running"}
    >
      <Output text={output} state={state} />
    </Step>
  );
}

export function EditedRow({ row: { by, paths, reverted } }: { row: RowOf<"edited"> }) {
  const icon = reverted ? <Undo2 /> : <FilePen />;
  const verb = `${by} ${reverted ? "discarded changes to" : "edited"}`;
  const links = paths.map((path) => (
    <FileLink key={path} target={path}>
      {path}
    </FileLink>
  ));
  if (paths.length === 1) {
    return (
      <p className="line">
        {icon}
        <span>
          {verb} {links}
        </span>
      </p>
    );
  }
  // The event names the first hundred.
  const files = paths.length === 100 ? "100 files or more" : count(paths.length, "file");
  return (
    <Step icon={icon} title={`${verb} ${files}`}>
      <ul className="aside">
        {links.map((link) => (
          <li key={link.key}>{link}</li>
        ))}
      </ul>
    </Step>
  );
}
