import { Archive, Circle, CircleAlert, CirclePause, GitPullRequestArrow, MessageCircleQuestion } from "lucide-react";
import type { Chat, ChatState } from "../api/types.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { isHeldUp, isReadyToLand } from "./groups.ts";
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

export function stateLabel(chat: Chat) {
  if (chat.state === "paused" && chat.pause) return PAUSE_TITLES[chat.pause.reason];
  return isReadyToLand(chat) ? "Ready to land" : LABELS[chat.state];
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
      return isReadyToLand(chat) ? <GitPullRequestArrow className="tone-good" /> : <Circle className="tone-faint" />;
  }
}
