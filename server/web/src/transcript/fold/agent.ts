import type { EventOf } from "../../api/types.ts";
import type { Row, RowOf, StepState, Transcript } from "../model.ts";
import { findRow, updateRow, updateRows } from "./rows.ts";

const AGENT_KINDS = new Set<Row["kind"]>(["reply", "thought", "tool", "card", "plan"]);
const TOOL_STATES = { pending: "running", in_progress: "running", completed: "done", failed: "failed" } as const;

export function addText(t: Transcript, event: EventOf<"agent_text" | "agent_thought">) {
  const kind = event.type === "agent_text" ? "reply" : "thought";
  const message = event.message ?? undefined;
  // Setup commands and notices arrive in mid-sentence, and must not split it.
  const index = t.rows.findLastIndex((row, at) => at < t.turnStart || AGENT_KINDS.has(row.kind));
  const last = index >= t.turnStart ? t.rows[index] : undefined;
  if (last?.kind === kind && last.message === message) t.rows[index] = { ...last, text: last.text + event.text };
  else t.rows.push({ kind, seq: event.seq, message, text: event.text });
}

export function supersede(t: Transcript, message: string) {
  const isCut = (row: Row) => (row.kind === "reply" || row.kind === "thought") && row.message === message;
  t.rows = t.rows.filter((row, index) => index < t.turnStart || !isCut(row));
}

const findTool = (t: Transcript, id: string) => findRow(t, "tool", (row) => row.id === id, t.turnStart);

export function noteToolCall(t: Transcript, event: EventOf<"tool_call">) {
  const known = findTool(t, event.id);
  const state: StepState = event.status ? TOOL_STATES[event.status] : (known?.state ?? "running");
  const row: RowOf<"tool"> = {
    kind: "tool",
    seq: known?.seq ?? event.seq,
    id: event.id,
    title: event.title ?? known?.title ?? "Tool call",
    toolKind: event.kind ?? known?.toolKind ?? "other",
    state: state === "running" && !t.turn ? "interrupted" : state,
    output: event.output ?? known?.output ?? "",
    edits: event.edits ?? known?.edits ?? [],
  };
  if (known) updateRow(t, known, row);
  else t.rows.push(row);
}

export function replacePlan(t: Transcript, { seq, entries }: EventOf<"plan">) {
  const known = findRow(t, "plan", () => true, t.turnStart);
  if (known) updateRow(t, known, { entries });
  else t.rows.push({ kind: "plan", seq, entries });
}

export function openCard(t: Transcript, { seq, id, title, options, tool_call }: EventOf<"permission_requested">) {
  t.rows.push({ kind: "card", seq, id, title, options, edits: findTool(t, tool_call)?.edits ?? [], open: true });
}

export function answerCard(t: Transcript, { id, option, by }: EventOf<"permission_answered">) {
  const card = findRow(t, "card", (row) => row.id === id, t.turnStart);
  if (card) updateRow(t, card, { open: false, answer: { option, by: by.name } });
}

export function closeCards(t: Transcript) {
  updateRows(t, t.turnStart, (row) => row.kind === "card" && row.open && { ...row, open: false });
}

export function endTurn(t: Transcript) {
  t.turn = undefined;
  closeCards(t);
  updateRows(
    t,
    t.turnStart,
    (row) => row.kind === "tool" && row.state === "running" && { ...row, state: "interrupted" },
  );
}
