import { CircleCheck, ShieldCheck } from "lucide-react";
import type { Chat } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { useTeam } from "../projects/useTeam.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { names } from "../ui/text.ts";
import { approve } from "./requests.ts";
import { describeLanders } from "./words.ts";
import "../ui/status-bar.css";
import "./landing.css";

interface Props {
  chat: string;
  project: string;
  approvers: Chat["approved_by"];
  /** The one whose changes are all in view. Undefined if they are not, or may be out of date. */
  checkpoint: string | undefined;
}

/** What the project asks before changes land, and the way to approve them. */
export function RulesBar({ chat, project, approvers, checkpoint }: Props) {
  const me = useMe();
  const detail = useTeam(project).data;
  if (!detail) return null;
  const { landers, needs_approval: needsApproval } = detail.team;
  const isBarred = landers != null && me.role !== "admin" && !landers.includes(me.id);
  if (!needsApproval && !isBarred) return null;

  const hasApproved = approvers.some(({ id }) => id === me.id);
  const isApproved = needsApproval && approvers.length > 0;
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
      {needsApproval && !hasApproved && me.role !== "viewer" && checkpoint && (
        <ActionButton action={() => approve(chat, checkpoint)}>Approve</ActionButton>
      )}
    </section>
  );
}
