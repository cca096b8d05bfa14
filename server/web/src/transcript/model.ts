import type { Edit, PermissionOption, PlanEntry, ServerState, WorkerState } from "../api/types.ts";

/** `interrupted` is a step whose end was never reported, and now cannot be. */
export type StepState = "running" | "done" | "failed" | "interrupted";

export interface FailedCheck {
  command: string;
  log: string;
}

type Content =
  | { kind: "message"; id: string; by: string; byId: string; text: string; state: "queued" | "sent" | "unsent" }
  | { kind: "reply"; message: string | undefined; text: string }
  | { kind: "thought"; message: string | undefined; text: string }
  | { kind: "tool"; id: string; title: string; toolKind: string; state: StepState; output: string; edits: Edit[] }
  | { kind: "plan"; entries: PlanEntry[] }
  | {
      kind: "card";
      id: string;
      title: string;
      edits: Edit[];
      options: PermissionOption[];
      open: boolean;
      answer?: { option: string; by: string };
    }
  | { kind: "command"; command: string; state: StepState; log: string; forLanding: boolean }
  | { kind: "notice"; text: string }
  | { kind: "failure"; title: string; reason: string }
  | { kind: "milestone"; icon: "stop" | "land" | "sync" | "rewind" | "archive"; text: string }
  | { kind: "forked"; from: string; turn: number }
  | { kind: "landed"; trunk: string; commit: string; pushed: boolean }
  | { kind: "landing_failed"; reason: string; conflicts: string[]; check: FailedCheck | undefined }
  | { kind: "conflicts"; paths: string[] };

/** `seq` is that of the event that opened the row. A row that changes is replaced, so rows can be memoised. */
export type Row = Content & { seq: number };
export type RowOf<Kind extends Row["kind"]> = Extract<Row, { kind: Kind }>;

export interface DevServer {
  state: ServerState;
  /** When it reached this state. */
  seq: number;
  reason: string;
  log: string;
}

/** Everything that a chat's screen knows from its log. */
export interface Transcript {
  /** The last event taken in. */
  seq: number;
  rows: Row[];
  /** Messages that wait behind other work. They join `rows` when their turn starts. */
  queue: RowOf<"message">[];
  /** A message that found the chat idle, and so is in `rows` already while it waits for a worker. */
  upNext: string | undefined;
  turn: "running" | "stopping" | undefined;
  /** Where the latest turn starts in `rows`. Agents' ids are unique only within a turn. */
  turnStart: number;
  progress: string | undefined;
  worker: WorkerState;
  workerFailure: string;
  servers: ReadonlyMap<string, DevServer>;
  /** The setup command that failed in this container, until it runs again. */
  failedSetup: FailedCheck | undefined;
  landing: { failedCheck?: FailedCheck } | undefined;
  sync: "requested" | "after_landing" | undefined;
  archive: "requested" | "done" | undefined;
  /** The row whose suggested next step still applies. */
  offer: number | undefined;
  /** The last event that changed what would land. */
  filesSeq: number;
  /** The last event after which the chat may have gained or lost its page. */
  pageSeq: number;
}

export const EMPTY: Transcript = {
  seq: 0,
  rows: [],
  queue: [],
  upNext: undefined,
  turn: undefined,
  turnStart: 0,
  progress: undefined,
  worker: "asleep",
  workerFailure: "",
  servers: new Map(),
  failedSetup: undefined,
  landing: undefined,
  sync: undefined,
  archive: undefined,
  offer: undefined,
  filesSeq: 0,
  pageSeq: 0,
};

/** Whether there is anything for Stop to stop. */
export const isWorking = (t: Transcript) => Boolean(t.turn || t.upNext || t.queue.length > 0);
