import { Archive, Circle, CircleAlert, CircleDot, GitPullRequestArrow } from "lucide-react";
import type { Chat, ChatState } from "../api/types.ts";
import { Spinner } from "../ui/Spinner.tsx";

const LABELS: Record<ChatState, string> = {
  starting: "Starting",
  working: "Working",
  waiting: "Needs you",
  landing: "Landing",
  idle: "Idle",
  failed: "Failed",
  archived: "Archived",
};

const isReadyToLand = (chat: Chat) => chat.state === "idle" && chat.changes.files > 0;

export const stateLabel = (chat: Chat) => (isReadyToLand(chat) ? "Ready to land" : LABELS[chat.state]);

export function StateIcon({ chat }: { chat: Chat }) {
  switch (chat.state) {
    case "starting":
    case "working":
    case "landing":
      return <Spinner />;
    case "waiting":
      return <CircleDot className="tone-warn" />;
    case "failed":
      return <CircleAlert className="tone-bad" />;
    case "archived":
      return <Archive className="tone-faint" />;
    case "idle":
      return isReadyToLand(chat) ? <GitPullRequestArrow className="tone-good" /> : <Circle className="tone-faint" />;
  }
}
