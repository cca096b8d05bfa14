import type {
  Edit,
  EventOf,
  Field,
  FieldValue,
  LandingStep,
  LogEvent,
  Mode,
  Obstacle,
  Offers,
  PauseReason,
  PermissionOption,
  PlanEntry,
  ProposedChat,
  PullRequest,
  ServerState,
  Warning,
  WorkerState,
} from "../api/types.ts";

/** `interrupted` is a step whose end was never reported, and now cannot be. */
export type StepState = "running" | "done" | "failed" | "interrupted";

export interface FailedCommand {
  command: string;
  log: string;
}

/** A message that waits for its turn. */
export type Waiting = EventOf<"user_message">;

/** `parent` is the tool call of the subagent that a row comes from. */
type Content =
  | { kind: "message"; message: Waiting; sent: boolean; placedAt: number; steering?: "on_its_way" | "taken" }
  | { kind: "reply"; message: string | undefined; text: string; parent: string | undefined }
  | { kind: "thought"; message: string | undefined; text: string; parent: string | undefined }
  | {
      kind: "tool";
      id: string;
      title: string;
      toolKind: string;
      state: StepState;
      output: string;
      edits: Edit[];
      parent: string | undefined;
    }
  | { kind: "plan"; entries: PlanEntry[] }
  | {
      kind: "permission";
      id: string;
      title: string;
      call: string;
      options: PermissionOption[];
      answer?: { option: string; by: string };
    }
  | {
      kind: "question";
      id: string;
      title: string;
      fields: Field[];
      answer?: { values: Record<string, FieldValue> | undefined; by: string };
    }
  | {
      kind: "turn";
      turn: number;
      stopped: boolean;
      wasPaused: boolean;
      failure: string | undefined;
      at: number;
      reply: string;
      hasCheckpoint: boolean;
      mayHaveChanged: boolean;
    }
  | { kind: "shell"; command: string; state: StepState; exit: number | undefined; output: string }
  | { kind: "edited"; by: string; paths: string[]; reverted: boolean }
  | { kind: "command"; command: string; state: StepState; log: string; forLanding: boolean }
  | { kind: "notice"; text: string }
  | { kind: "failure"; title: string; reason: string }
  | {
      kind: "milestone";
      icon:
        | "withdraw"
        | "branch"
        | "sync"
        | "rewind"
        | "archive"
        | "resume"
        | "allow"
        | "chats"
        | "approve"
        | "private"
        | "people"
        | "owner";
      text: string;
    }
  | { kind: "mode"; mode: Mode; by: string }
  | { kind: "proposed_plan"; text: string; isReply: boolean }
  | { kind: "proposal"; chats: ProposedChat[]; answer?: { started: (string | null)[]; by: string } }
  | { kind: "paused"; reason: PauseReason }
  | { kind: "budget"; budget: EventOf<"budget_set">["budget"]; by: string }
  | { kind: "refused"; host: string; port: number; allow: string[]; isAllowed: boolean }
  | { kind: "rewind"; turn: number; by: string; isUndone: boolean }
  | { kind: "combined"; from: string; title: string; conflicts: string[]; by: string }
  | { kind: "forked"; from: string; turn: number }
  | { kind: "check"; command: string; state: StepState; log: string }
  | { kind: "landing"; by: string; subject: string; pull: number | undefined; warnings: Warning[] }
  | { kind: "landed"; trunk: string; commit: string; pushed: boolean; pull: number | undefined; partly: boolean }
  | { kind: "landing_failed"; reason: string; obstacle: Exclude<Obstacle, "withdrawn">; conflicts: string[] }
  | { kind: "pull_updated"; pull: PullRequest }
  | { kind: "pull_changed"; pull: PullRequest }
  /** With no `branch`, they are with the trunk. */
  | { kind: "conflicts"; branch: string | undefined; paths: string[] };

/** `seq` is that of the event that opened the row. A row that changes is replaced, so rows can be memoised. */
export type Row = Content & { seq: number };
export type RowOf<Kind extends Row["kind"]> = Extract<Row, { kind: Kind }>;
export type Card = RowOf<"permission" | "question">;

/** The event that put a row in its place. Rows are in this order. */
export const placeOf = (row: Row) => (row.kind === "message" ? row.placedAt : row.seq);

export interface DevServer {
  state: ServerState;
  /** When it reached this state. */
  seq: number;
  reason: string;
  log: string;
}

export interface Landing {
  step: LandingStep;
  /** How many other chats' changes it is combined with. */
  ahead: number;
  isWithdrawn: boolean;
}

/** What a run of a chat's events comes to. */
export interface Folded {
  /** The last event taken in. */
  seq: number;
  rows: Row[];
  /** They join `rows` when their turn starts. */
  queue: Waiting[];
  /** Whether anybody has sent a message yet. */
  hasBegun: boolean;
  turn: "running" | "stopping" | undefined;
  /** Where the latest turn starts. */
  turnSeq: number;
  /** Where its agent last started, which a change of mode can make it do again. Its ids are unique only from there. */
  agentSeq: number;
  /** The mode that it started in, if these events say. */
  agentMode: Mode | undefined;
  /** The commits at the start of the turn and at its latest checkpoint, as far as they are known. */
  turnCommits: { from?: string; to?: string };
  /** The latest turn's. */
  plan: PlanEntry[];
  /** Those that wait for an answer. */
  cards: Card[];
  /** The plan that waits for approval. */
  proposedPlan: RowOf<"proposed_plan"> | undefined;
  /** The latest proposal of new chats, until one is answered. */
  proposal: RowOf<"proposal"> | undefined;
  /** Why the queue is held. What to do about it comes from the chat's own `pause`. */
  paused: PauseReason | undefined;
  /** In tokens. */
  context: { used: number; size: number } | undefined;
  offers: Offers | undefined;
  /** Whether a person's own command is running. */
  inShell: boolean;
  progress: string | undefined;
  worker: WorkerState;
  workerFailure: string;
  servers: ReadonlyMap<string, DevServer>;
  /** The setup command that failed in this container, until it runs again. */
  failedSetup: FailedCommand | undefined;
  landing: Landing | undefined;
  sync: "requested" | "by_itself" | undefined;
  archive: "requested" | "done" | undefined;
  /** The row whose suggested next step still applies. */
  offer: number | undefined;
  /** The last event that changed what would land. */
  filesSeq: number;
  /** The last event after which the chat may have gained or lost its page, or its details may have changed. */
  pageSeq: number;
}

export const EMPTY: Folded = {
  seq: 0,
  rows: [],
  queue: [],
  hasBegun: false,
  turn: undefined,
  turnSeq: 0,
  agentSeq: 0,
  agentMode: undefined,
  turnCommits: {},
  plan: [],
  cards: [],
  proposedPlan: undefined,
  proposal: undefined,
  paused: undefined,
  context: undefined,
  offers: undefined,
  inShell: false,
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

/** A run of the log, with its rows. */
export interface Excerpt {
  /** Earlier messages that still waited when it begins. */
  waiting: Waiting[];
  /** Without gaps. */
  events: LogEvent[];
  folded: Folded;
}

/** Everything that a chat's screen knows from its log: how things stand, and the latest rows. */
export interface Transcript extends Folded {
  /** The rows to show are here. The transcript's own `rows` are only those that later events depend on. */
  latest: Excerpt;
}

/** Whether something runs, or is about to. */
export const isWorking = (t: Folded) => Boolean(t.turn || t.inShell || (t.queue.length > 0 && !t.paused));

/** The message that waits only for a container. It shows in the transcript, and the others above the composer. */
export const upNext = (t: Transcript) => (t.turn || t.landing || t.paused ? undefined : t.queue[0]);

/** The messages on their way to the running turn. Those that it never takes become ordinary queued ones. */
export const steering = (t: Folded) => t.queue.filter(({ steer, seq }) => steer && t.turn && seq > t.turnSeq);

/** Toyon's own word to the agent after a pause, in the name of whoever began the turn. */
export const isCarryOn = ({ id }: Waiting) => id.startsWith("resume-");

/** Toyon's own message, which gives the agent a failed check, a hook's refusal or conflicts. */
export const isHandover = ({ id }: Waiting) => id.startsWith("toyon-");
