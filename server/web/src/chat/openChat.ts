import { createContext, use } from "react";
import type { ChatDetail } from "../api/types.ts";
import type { Transcript } from "../transcript/model.ts";
import type { Query } from "./paths.ts";
import type { View } from "./views.tsx";

export interface ChatNavigation {
  /** With no `query`, the view is as it was left. At a desk the chat is always in view. */
  show: (view: View, query?: Query) => void;
  /** On a phone, switches to the Chat tab. */
  showTranscript: () => void;
  /** Files, with `?path=…&line=…`. */
  openFile: (path: string, line?: number) => void;
  /** The transcript, with `?at=SEQ`. */
  showEvent: (seq: number) => void;
  /** Changes, with `?turn=N`. */
  showTurn: (turn: number) => void;
}

/** What every part of a chat's screen needs. It seldom changes, so memoised rows stay that way. */
export interface OpenChat extends ChatNavigation {
  id: string;
  /** The name of the project's trunk branch. */
  trunk: string;
  /** Whether this person may drive the chat, and it is not archived. */
  canSteer: boolean;
  /** The same for landing it, which a project's landers can too. */
  canLand: boolean;
  /** Opens the sheet of its pull request. */
  showPull: () => void;
}

/** A pane is mounted when first shown, and then kept. The address's query is its own only while it is `shown`. */
export interface PaneProps {
  chat: ChatDetail;
  transcript: Transcript;
  shown: boolean;
}

export const OpenChatContext = createContext<OpenChat | null>(null);

export function useOpenChat(): OpenChat {
  const chat = use(OpenChatContext);
  if (!chat) throw new Error("useOpenChat needs a chat's screen above it");
  return chat;
}
