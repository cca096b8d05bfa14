import { CircleCheck, ShieldCheck } from "lucide-react";
import { useMe } from "../auth/me.ts";
import { useChats } from "../chat-list/chats.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { useTeam } from "../projects/useTeam.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { names } from "../ui/text.ts";
import { approve } from "./requests.ts";
import { describeLanders } from "./words.ts";
import "../ui/status-bar.css";
import "./landing.css";

/**
 * What the project asks before changes land, and the way to approve them.
 * `checkpoint` is the one whose changes are all in view. It is undefined if they are not, or may be out of date.
 */
export function RulesBar({ checkpoint }: { checkpoint: string | undefined }) {
  const me = useMe();
  const open = useOpenChat();
  const chat = useChats()?.find(({ id }) => id === open.id);
  const detail = useTeam(chat?.project).data;
  if (!chat || !detail || chat.state === "archived") return null;
  const approvers = chat.approved_by;
  const { landers, needs_approval: needsApproval } = detail.team;
  const isBarred = landers != null && me.role !== "admin" && !landers.includes(me.id);
  if (!needsApproval && !isBarred) return null;

  const hasApproved = approvers.some(({ id }) => id === me.id);
  const isApproved = needsApproval && approvers.length > 0;
  // Their own approval is of no use to somebody who will land it themselves.
  const landsAlone = chat.owner_id === me.id && chat.invited.length === 0 && !isBarred;
  const canApprove = needsApproval && !hasApproved && !landsAlone && me.role !== "viewer";
  function standing() {
    if (!needsApproval) return "You cannot land in this project";
    return isApproved ? `Approved by ${names(approvers)}` : "Needs a second person’s approval";
  }
  function advice(limit: string) {
    if (isBarred) return limit;
    if (hasApproved && approvers.length === 1) return "Your approval lets somebody else land it, but not you.";
    return "An approval lasts while the files stay as they are.";
  }
  return (
    <section className="status-bar landing-rules" aria-label="Rules for landing">
      {isApproved ? <CircleCheck className="tone-good" /> : <ShieldCheck className="tone-muted" />}
      <output>
        <strong>{standing()}</strong>
        <span className="hint">{advice(describeLanders(detail))}</span>
      </output>
      {canApprove && checkpoint && <ActionButton action={() => approve(chat.id, checkpoint)}>Approve</ActionButton>}
    </section>
  );
}
