import {
  Archive,
  Circle,
  CircleAlert,
  CirclePause,
  CircleX,
  GitPullRequestArrow,
  MessageCircleQuestion,
} from "lucide-react";
import type { Chat, ChatState } from "../api/types.ts";
import { PullIcon } from "../pulls/PullIcon.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { isHeldUp, isInReview, isReadyToLand, isStuck } from "./groups.ts";
import { LANDING_STEPS, pullFacts } from "./landing.ts";
import { PAUSE_TITLES } from "./pauses.ts";

const LABELS: Record<ChatState, string> = {
  starting: "Starting",
  working: "Working",
  waiting: "Waiting for an answer",
  paused: "Paused",
  landing: "Landing",
  idle: "Idle",
  failed: "Failed",
  archived: "Archived",
};

/** How far its changes are on their way to the trunk, if there is something to say. */
export function landingLabel(chat: Chat) {
  const { state, landing, held, check, pull } = chat;
  if (state === "landing" && landing) return LANDING_STEPS[landing];
  if (state === "idle" && check === "running") return "Checking";
  if (isStuck(chat)) return held ? "Held: it did not land" : "Check failed";
  if (pull && isInReview(chat)) return `PR #${pull.number}: ${pullFacts(pull)[0]}`;
  return undefined;
}

export function stateLabel(chat: Chat) {
  if (chat.state === "paused" && chat.pause) return PAUSE_TITLES[chat.pause.reason];
  return landingLabel(chat) ?? (isReadyToLand(chat) ? "Ready to land" : LABELS[chat.state]);
}

export function StateIcon({ chat }: { chat: Chat }) {
  switch (chat.state) {
    case "starting":
    case "working":
    case "landing":
      return <Spinner />;
    case "waiting":
      return <MessageCircleQuestion className="tone-warn" />;
    case "paused":
      return <CirclePause className={isHeldUp(chat) ? "tone-warn" : "tone-faint"} />;
    case "failed":
      return <CircleAlert className="tone-bad" />;
    case "archived":
      return <Archive className="tone-faint" />;
    case "idle":
      if (chat.check === "running") return <Spinner />;
      if (isStuck(chat)) return <CircleX className="tone-bad" />;
      if (chat.pull && isInReview(chat)) return <PullIcon pull={chat.pull} />;
      return isReadyToLand(chat) ? <GitPullRequestArrow className="tone-good" /> : <Circle className="tone-faint" />;
  }
}
