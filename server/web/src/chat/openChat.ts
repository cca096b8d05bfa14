import { createContext, use } from "react";

/** What every part of a chat's screen needs. It seldom changes, so memoised rows stay that way. */
export interface OpenChat {
  id: string;
  /** The name of the project's trunk branch. */
  trunk: string;
  /** Whether this person may drive the chat, and it is not archived. */
  canSteer: boolean;
  /** On a phone, switches to the Chat tab. */
  showTranscript: () => void;
}

export const OpenChatContext = createContext<OpenChat | null>(null);

export function useOpenChat(): OpenChat {
  const chat = use(OpenChatContext);
  if (!chat) throw new Error("useOpenChat needs a chat's screen above it");
  return chat;
}
