import type { EventOf } from "../../api/types.ts";
import type { Folded, RowOf } from "../model.ts";
import { dropWaitingMessages } from "./messages.ts";
import { findRow, interrupt, updateRow } from "./rows.ts";

export const STEP_STATES = { running: "running", passed: "done", failed: "failed", stopped: "interrupted" } as const;

export function moveWorker(t: Folded, { seq, state, reason }: EventOf<"worker">) {
  t.worker = state;
  t.workerFailure = state === "failed" ? (reason ?? "") : "";
  // Whatever ran in the previous container is gone, and a new one starts nothing until it is ready.
  t.servers = new Map();
  t.failedSetup = undefined;
  interruptCommands(t, { forLanding: false });
  if (state === "failed" || state === "lost") interruptShell(t);
  if (state === "failed") {
    dropWaitingMessages(t);
    t.rows.push({ kind: "failure", seq, title: "The container could not start", reason: reason ?? "" });
  } else if (state === "lost" && reason) {
    t.rows.push({ kind: "notice", seq, text: reason });
  }
}

export function noteServer(t: Folded, { seq, name, state, reason, log }: EventOf<"server">) {
  t.servers = new Map(t.servers).set(name, { state, seq, reason: reason ?? "", log: log ?? "" });
  t.pageSeq = seq;
}

export function noteCommand(t: Folded, event: EventOf<"command">) {
  const { seq, command } = event;
  const state = STEP_STATES[event.state];
  const log = event.log ?? "";
  // Setup and a landing's check may run the same command at once. A check that starts over keeps its row.
  const isSame = (row: RowOf<"command">) =>
    row.command === command &&
    row.state === "running" &&
    (state !== "running" || row.forLanding === Boolean(t.landing));
  const started = findRow(t, "command", isSame);
  // The end of a landing has already closed its commands.
  if (!started && state === "interrupted") return;
  const forLanding = started?.forLanding ?? Boolean(t.landing);
  if (started) updateRow(t, started, { state, log });
  else t.rows.push({ kind: "command", seq, command, state, log, forLanding });
  if (!forLanding) t.failedSetup = state === "failed" ? { command, log } : undefined;
}

/** A landing's commands run in a container of their own, so they end apart from the chat's. */
export function interruptCommands(t: Folded, { forLanding }: { forLanding: boolean }) {
  interrupt(t, (row) => row.kind === "command" && row.forLanding === forLanding);
}

export function startShell(t: Folded, { seq, command }: EventOf<"shell_requested">) {
  t.inShell = true;
  t.rows.push({ kind: "shell", seq, command, state: "running", exit: undefined, output: "" });
}

export function endShell(t: Folded, { seq, command, exit, output }: EventOf<"shell_ended">) {
  t.inShell = false;
  const state = exit == null ? "interrupted" : exit === 0 ? "done" : "failed";
  const ended = { state, exit: exit ?? undefined, output } as const;
  const started = findRow(t, "shell", (row) => row.state === "running");
  if (started) updateRow(t, started, ended);
  else t.rows.push({ kind: "shell", seq, command, ...ended });
}

export function interruptShell(t: Folded) {
  t.inShell = false;
  interrupt(t, (row) => row.kind === "shell");
}
