import type { EventOf } from "../../api/types.ts";
import { type Card, type Folded, placeOf, type Row, type RowOf, type StepState } from "../model.ts";
import { sendMessage } from "./messages.ts";
import { findLast, findRow, interrupt, updateRow } from "./rows.ts";

const AGENT_KINDS = new Set<Row["kind"]>(["reply", "thought", "tool", "permission", "question", "plan"]);
const TOOL_STATES = { pending: "running", in_progress: "running", completed: "done", failed: "failed" } as const;

export const parentOf = (row: Row) => ("parent" in row ? row.parent : undefined);

export function startTurn(t: Folded, { seq, message, from }: EventOf<"turn_started">) {
  t.agentMode = sendMessage(t, message)?.mode;
  t.turnSeq = t.agentSeq = seq;
  Object.assign(t, { turn: "running", turnCommits: { from }, plan: [], paused: undefined } satisfies Partial<Folded>);
}

export function addText(t: Folded, event: EventOf<"agent_text" | "agent_thought">) {
  const kind = event.type === "agent_text" ? "reply" : "thought";
  const [message, parent] = [event.message ?? undefined, event.parent ?? undefined];
  // Setup commands, notices and subagents arrive in mid-sentence, and must not split it.
  const splits = (row: Row) => AGENT_KINDS.has(row.kind) || (row.kind === "message" && row.sent);
  const last = findLast(t, t.agentSeq, (row) => splits(row) && parentOf(row) === parent);
  if (last?.kind === kind && last.message === message) updateRow(t, last, { text: last.text + event.text });
  else t.rows.push({ kind, seq: event.seq, message, parent, text: event.text });
}

export function supersede(t: Folded, message: string) {
  const isCut = (row: Row) => (row.kind === "reply" || row.kind === "thought") && row.message === message;
  t.rows = t.rows.filter((row) => placeOf(row) < t.turnSeq || !isCut(row));
}

export const findTool = (t: Folded, id: string) => findRow(t, "tool", (row) => row.id === id, t.agentSeq);

export function noteToolCall(t: Folded, event: EventOf<"tool_call">) {
  const known = findTool(t, event.id);
  const title = event.title ?? known?.title;
  // The call began before these events do, and its row is there.
  if (title === undefined) return;
  const state: StepState = event.status ? TOOL_STATES[event.status] : (known?.state ?? "running");
  const row: RowOf<"tool"> = {
    kind: "tool",
    seq: known?.seq ?? event.seq,
    id: event.id,
    title,
    toolKind: event.kind ?? known?.toolKind ?? "other",
    state: state === "running" && !t.turn ? "interrupted" : state,
    output: event.output ?? known?.output ?? "",
    edits: event.edits ?? known?.edits ?? [],
    parent: known?.parent ?? event.parent ?? undefined,
  };
  if (known) updateRow(t, known, row);
  else t.rows.push(row);
}

export function replacePlan(t: Folded, { seq, entries }: EventOf<"plan">) {
  t.plan = entries;
  const known = findRow(t, "plan", () => true, t.turnSeq);
  if (known) updateRow(t, known, { entries });
  else t.rows.push({ kind: "plan", seq, entries });
}

export function openCard(t: Folded, event: EventOf<"permission_requested" | "question_asked">) {
  const { seq, id } = event;
  const card: Card =
    event.type === "question_asked"
      ? { kind: "question", seq, id, title: event.text, fields: event.fields }
      : { kind: "permission", seq, id, title: event.title, call: event.tool_call, options: event.options };
  t.rows.push(card);
  t.cards = [...t.cards, card];
}

export function answerCard(t: Folded, event: EventOf<"permission_answered" | "question_answered">) {
  const by = event.by.name;
  const isIt = ({ id }: Card) => id === event.id;
  t.cards = t.cards.filter((card) => !isIt(card));
  if (event.type === "question_answered") {
    const card = findRow(t, "question", isIt, t.turnSeq);
    if (card) updateRow(t, card, { answer: { values: event.values ?? undefined, by } });
  } else {
    const card = findRow(t, "permission", isIt, t.turnSeq);
    if (card) updateRow(t, card, { answer: { option: event.option, by } });
  }
}

export function endTurn(t: Folded, { seq, at, turn, outcome, error }: EventOf<"turn_ended">) {
  const { from, to } = t.turnCommits;
  const reply = findRow(t, "reply", (row) => !row.parent, t.turnSeq)?.text ?? "";
  interrupt(t, (row) => row.kind === "tool");
  t.rows.push({
    kind: "turn",
    seq,
    at,
    turn,
    reply,
    // A pause has a row of its own.
    stopped: outcome === "stopped" && !t.paused,
    wasPaused: Boolean(t.paused),
    failure: outcome === "failed" && !t.paused ? (error ?? "") : undefined,
    hasCheckpoint: to !== undefined,
    mayHaveChanged: to !== undefined && to !== from,
  });
  Object.assign(t, { turn: undefined, turnCommits: {}, cards: [] } satisfies Partial<Folded>);
}
