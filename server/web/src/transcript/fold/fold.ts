import type { EventOf, LogEvent } from "../../api/types.ts";
import { names } from "../../ui/text.ts";
import { EMPTY, type Folded, type RowOf } from "../model.ts";
import { addText, answerCard, endTurn, noteToolCall, openCard, replacePlan, startTurn, supersede } from "./agent.ts";
import {
  allowOutbound,
  answerProposal,
  changeMode,
  pause,
  proposeChats,
  proposePlan,
  rewind,
  stop,
} from "./direction.ts";
import {
  changePull,
  endSync,
  failLanding,
  moveLanding,
  noteCheck,
  noteLanded,
  startLanding,
  takeInBranch,
  updatePull,
} from "./landing.ts";
import { dropWaitingMessages, moveMessage, queueMessage, sendMessage, withdrawMessage } from "./messages.ts";
import { interrupt } from "./rows.ts";
import {
  endShell,
  interruptCommands,
  interruptShell,
  moveWorker,
  noteCommand,
  noteServer,
  startShell,
} from "./worker.ts";

/** Takes in a batch of events, skipping any that were seen before. `previous` is left as it was. */
export function fold(previous: Folded, events: readonly LogEvent[]): Folded {
  // One copy for the whole batch, which the functions below change in place.
  const t = { ...previous, rows: [...previous.rows] };
  for (const event of events) {
    if (event.seq <= t.seq) continue;
    t.seq = event.seq;
    t.progress = undefined;
    apply(t, event);
  }
  return t;
}

function apply(t: Folded, event: LogEvent) {
  const { seq } = event;
  const milestone = (icon: RowOf<"milestone">["icon"], text: string) =>
    t.rows.push({ kind: "milestone", seq, icon, text });
  const failure = (title: string, reason: string) => t.rows.push({ kind: "failure", seq, title, reason });

  switch (event.type) {
    case "user_message":
      noteTalk(t);
      return queueMessage(t, event);
    case "message_moved":
      return moveMessage(t, event.id, event.before);
    case "message_withdrawn":
      return withdrawMessage(t, event.id);
    case "steered":
      sendMessage(t, event.message, "taken");
      break;
    case "turn_started":
      noteTalk(t);
      return startTurn(t, event);
    case "agent_text":
    case "agent_thought":
      return addText(t, event);
    case "superseded":
      return supersede(t, event.message);
    case "tool_call":
      return noteToolCall(t, event);
    case "plan":
      return replacePlan(t, event);
    case "permission_requested":
    case "question_asked":
      return openCard(t, event);
    case "permission_answered":
    case "question_answered":
      return answerCard(t, event);
    case "agent_offers":
      t.offers = { commands: event.commands, options: event.options };
      break;
    case "context_used":
      t.context = { used: event.used, size: event.size };
      break;
    case "stop_requested":
      return stop(t);
    case "turn_ended":
      noteTalk(t);
      return endTurn(t, event);
    case "checkpoint":
      t.filesSeq = t.pageSeq = seq;
      if (event.turn != null) t.turnCommits = { ...t.turnCommits, to: event.checkpoint.commit };
      break;

    case "mode_changed":
      return changeMode(t, event);
    case "plan_proposed":
      return proposePlan(t, event);
    case "chats_proposed":
      return proposeChats(t, event);
    case "proposal_answered":
      return answerProposal(t, event);
    case "paused":
      return pause(t, event);
    case "resumed":
      milestone("resume", event.by ? `${event.by.name} resumed this chat` : "Resumed");
      t.paused = undefined;
      break;
    case "budget_set":
      t.rows.push({ kind: "budget", seq, budget: event.budget, by: event.by.name });
      break;
    case "outbound_refused":
      t.rows.push({ kind: "refused", seq, host: event.host, port: event.port, allow: event.allow, isAllowed: false });
      break;
    case "outbound_allowed":
      return allowOutbound(t, event);

    case "shared":
      milestone(event.private ? "private" : "people", describeSharing(event));
      t.pageSeq = seq;
      break;
    case "taken_over":
      milestone("owner", `${event.by.name} took this chat over from ${event.from.name}, and pays from here on`);
      t.pageSeq = seq;
      break;

    case "shell_requested":
      return startShell(t, event);
    case "shell_ended":
      return endShell(t, event);
    case "files_edited":
      t.rows.push({ kind: "edited", seq, by: event.by.name, paths: event.paths, reverted: event.reverted });
      break;

    case "worker":
      return moveWorker(t, event);
    case "progress":
      t.progress = event.text;
      break;
    case "command":
      return noteCommand(t, event);
    case "server":
      return noteServer(t, event);
    case "notice":
      t.rows.push({ kind: "notice", seq, text: event.text });
      break;

    case "check":
      return noteCheck(t, event);
    case "approved":
      milestone("approve", `${event.by.name} approved the changes`);
      break;
    case "landing_started":
      return startLanding(t, event);
    case "landing_progress":
      return moveLanding(t, { step: event.step, ahead: event.ahead });
    case "withdrawal_requested":
      return moveLanding(t, { isWithdrawn: true });
    case "landed":
      return noteLanded(t, event);
    case "landing_failed":
      return failLanding(t, event);
    case "pull_updated":
      return updatePull(t, event);
    case "pull_changed":
      return changePull(t, event);
    case "branch_taken_in":
      return takeInBranch(t, event);
    case "check_requested":
    case "landing_drafted":
    case "branch_pushed":
      break;
    case "sync_requested":
      // Before the first message, it is only a spare keeping up with the trunk.
      t.sync = t.hasBegun ? "requested" : undefined;
      break;
    case "synced":
      return endSync(t, event);

    case "combined": {
      const { from, title, conflicts, by } = event;
      t.rows.push({ kind: "combined", seq, from, title, conflicts, by: by.name });
      t.offer = t.filesSeq = t.pageSeq = seq;
      break;
    }

    case "rewound":
    case "rewind_undone":
      return rewind(t, event);
    case "forked":
      dropWaitingMessages(t);
      interruptCommands(t, { forLanding: false });
      interrupt(t, (row) => row.kind === "check");
      interruptShell(t);
      t.rows.push({ kind: "forked", seq, from: event.from, turn: event.turn });
      // What came before is history: none of it runs in this chat.
      Object.assign(t, EMPTY, {
        seq,
        rows: t.rows,
        offers: t.offers,
        hasBegun: true,
        turnSeq: seq,
        agentSeq: seq,
        filesSeq: seq,
        pageSeq: seq,
      });
      break;
    case "archive_requested":
      stop(t);
      t.archive = "requested";
      t.pageSeq = seq;
      break;
    case "archived":
      milestone("archive", "Archived");
      t.archive = "done";
      break;
    case "archive_failed":
      failure("The chat could not be archived", event.reason);
      t.archive = undefined;
      t.pageSeq = seq;
      break;
    case "restored":
      milestone("archive", `${event.by.name} restored this chat`);
      t.archive = undefined;
      t.pageSeq = seq;
      break;
    default:
      // A newer server may know more events than this page does. One that the schema knows must have a case.
      event satisfies never;
  }
}

/** It says how things stand, since a page of the log may not hold how they stood before. */
function describeSharing({ by, invited, private: isPrivate }: EventOf<"shared">) {
  const guests = invited.length > 0 ? `${names(invited)} invited` : "nobody invited";
  return `${by.name} set this chat to ${isPrivate ? "private" : "open to its project"}, with ${guests}`;
}

function noteTalk(t: Folded) {
  t.hasBegun = true;
  t.offer = undefined;
}
