// Checks, landings, pull requests and syncs. The rules are those of the server's `events::status`.

import type { EventOf } from "../../api/types.ts";
import type { Folded } from "../model.ts";
import { findRow, updateRow } from "./rows.ts";
import { interruptCommands, STEP_STATES } from "./worker.ts";

export function noteCheck(t: Folded, { seq, command, state, log }: EventOf<"check">) {
  const now = { state: STEP_STATES[state], log: log ?? "" };
  const started = findRow(t, "check", (row) => row.state === "running");
  if (started) updateRow(t, started, now);
  else t.rows.push({ kind: "check", seq, command, ...now });
}

export function startLanding(t: Folded, { seq, by, message, pull, warnings }: EventOf<"landing_started">) {
  const subject = message.trim().split("\n", 1)[0] ?? "";
  t.rows.push({ kind: "landing", seq, by: by.name, subject, pull: pull ?? undefined, warnings });
  t.landing = { step: "waiting", ahead: 0, isWithdrawn: false };
  t.offer = undefined;
}

/** A page's context may hold a step of a landing that is over. */
export function moveLanding(t: Folded, change: Partial<NonNullable<Folded["landing"]>>) {
  t.landing &&= { ...t.landing, ...change };
}

export function noteLanded(t: Folded, { seq, trunk, commit, pushed, pull, partly }: EventOf<"landed">) {
  t.rows.push({ kind: "landed", seq, trunk, commit, pushed, pull: pull ?? undefined, partly });
  endLanding(t);
  t.sync = "by_itself";
  t.filesSeq = seq;
}

export function failLanding(t: Folded, { seq, reason, obstacle, conflicts, onto }: EventOf<"landing_failed">) {
  if (obstacle === "withdrawn") t.rows.push({ kind: "milestone", seq, icon: "withdraw", text: reason });
  else t.rows.push({ kind: "landing_failed", seq, reason, obstacle, conflicts });
  endLanding(t);
  if (onto) t.sync = "by_itself";
}

export function updatePull(t: Folded, { seq, pull }: EventOf<"pull_updated">) {
  t.rows.push({ kind: "pull_updated", seq, pull });
  endLanding(t);
}

/** News that follows news takes its place, so that a busy pull request does not fill the transcript. */
export function changePull(t: Folded, { seq, pull }: EventOf<"pull_changed">) {
  if (t.rows.at(-1)?.kind === "pull_changed") t.rows.pop();
  t.rows.push({ kind: "pull_changed", seq, pull });
}

export function takeInBranch(t: Folded, { seq, branch, conflicts, onto }: EventOf<"branch_taken_in">) {
  if (conflicts.length > 0) t.rows.push({ kind: "conflicts", seq, branch: branch.name, paths: conflicts });
  else t.rows.push({ kind: "milestone", seq, icon: "branch", text: `Took in the commits of ${branch.name}` });
  if (onto) t.sync = "by_itself";
}

export function endSync(t: Folded, { seq, error, conflicts }: EventOf<"synced">) {
  if (error) t.rows.push({ kind: "failure", seq, title: "The trunk's changes could not be brought in", reason: error });
  else if (conflicts.length > 0) t.rows.push({ kind: "conflicts", seq, branch: undefined, paths: conflicts });
  else if (t.sync === "requested") t.rows.push({ kind: "milestone", seq, icon: "sync", text: "Synced with the trunk" });
  if (!error) t.offer = undefined;
  t.sync = undefined;
}

function endLanding(t: Folded) {
  t.landing = undefined;
  interruptCommands(t, { forLanding: true });
}
