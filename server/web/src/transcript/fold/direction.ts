// What directs a chat apart from messages. The rules are those of the server's `events::status`.

import type { EventOf } from "../../api/types.ts";
import type { Folded, RowOf } from "../model.ts";
import { dropWaitingMessages } from "./messages.ts";
import { findRow, interrupt, updateRow } from "./rows.ts";

export function changeMode(t: Folded, { seq, mode, by }: EventOf<"mode_changed">) {
  t.rows.push({ kind: "mode", seq, mode, by: by.name });
  t.queue = t.queue.map((message) => ({ ...message, mode }));
  // The agent is started again, except from `ask` to `auto`, where its cards are answered for it.
  const from = t.agentMode ?? "ask";
  if (!t.turn || from === mode || (from === "ask" && mode === "auto")) return;
  interrupt(t, (row) => row.kind === "tool");
  Object.assign(t, { agentSeq: seq, agentMode: mode, cards: [] } satisfies Partial<Folded>);
}

export function proposePlan(t: Folded, { seq, text, is_reply }: EventOf<"plan_proposed">) {
  const row: RowOf<"proposed_plan"> = { kind: "proposed_plan", seq, text, isReply: is_reply ?? false };
  t.rows.push(row);
  t.proposedPlan = t.queue.length === 0 ? row : undefined;
}

export function proposeChats(t: Folded, { seq, chats }: EventOf<"chats_proposed">) {
  t.proposal = { kind: "proposal", seq, chats };
  t.rows.push(t.proposal);
}

export function answerProposal(t: Folded, { seq, proposal, started, by }: EventOf<"proposal_answered">) {
  if (t.proposal?.seq === proposal) t.proposal = undefined;
  const row = findRow(t, "proposal", (each) => each.seq === proposal);
  if (row) updateRow(t, row, { answer: { started, by: by.name } });
  else t.rows.push({ kind: "milestone", seq, icon: "chats", text: `${by.name} answered a proposal of new chats` });
}

export function pause(t: Folded, { seq, reason }: EventOf<"paused">) {
  t.rows.push({ kind: "paused", seq, reason });
  t.paused = reason;
  stopTurn(t);
}

export function stop(t: Folded) {
  dropWaitingMessages(t);
  t.paused = t.proposedPlan = undefined;
  stopTurn(t);
}

function stopTurn(t: Folded) {
  t.cards = [];
  if (t.turn) t.turn = "stopping";
}

export function allowOutbound(t: Folded, { seq, allow, by }: EventOf<"outbound_allowed">) {
  const isOpened = (entries: string[]) => entries.length > 0 && entries.every((entry) => allow.includes(entry));
  t.rows = t.rows.map((row) => (row.kind === "refused" && isOpened(row.allow) ? { ...row, isAllowed: true } : row));
  t.rows.push({ kind: "milestone", seq, icon: "allow", text: `${by.name} allowed ${allow.join(", ")}` });
}

export function rewind(t: Folded, event: EventOf<"rewound" | "rewind_undone">) {
  const { seq, by } = event;
  t.offer = t.paused = t.proposedPlan = undefined;
  t.filesSeq = t.pageSeq = seq;
  if (event.type === "rewound") {
    t.rows.push({ kind: "rewind", seq, turn: event.turn, by: by.name, isUndone: false });
    t.offer = seq;
  } else {
    const row = findRow(t, "rewind", (each) => each.seq === event.rewind);
    if (row) updateRow(t, row, { isUndone: true });
    t.rows.push({ kind: "milestone", seq, icon: "rewind", text: `${by.name} undid the rewind` });
  }
}
