import { KeyRound } from "lucide-react";
import type { ChatDetail } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { describePayers } from "./payers.ts";
import "./sharing.css";

/** For somebody who drives a chat that is not theirs. */
export function PayerNote({ chat }: { chat: ChatDetail }) {
  const me = useMe().id;
  if (chat.owner_id === me) return null;
  return (
    <p className="payer-note hint">
      <KeyRound />
      <span>
        You are driving {chat.owner}’s chat. {describePayers(chat, me)}.
      </span>
    </p>
  );
}
