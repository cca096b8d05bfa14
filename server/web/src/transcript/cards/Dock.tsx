import { MessagesSquare } from "lucide-react";
import { useOpenChat } from "../../chat/openChat.ts";
import { count } from "../../ui/text.ts";
import type { Transcript } from "../model.ts";
import { PlanRow } from "../rows/PlanRow.tsx";
import { PermissionCard } from "./PermissionCard.tsx";
import { PlanCard } from "./PlanCard.tsx";
import { QuestionCard } from "./QuestionCard.tsx";
import "./cards.css";

/** A proposal that is further back than this may well be out of sight. */
const ROWS_IN_SIGHT = 5;

/** What stays at hand below the transcript, wherever that is scrolled to. `asked` is the card that the address names. */
export function Dock({ transcript, asked }: { transcript: Transcript; asked: number | undefined }) {
  const { canSteer, showEvent } = useOpenChat();
  const { cards, turn, plan, proposedPlan, proposal, latest } = transcript;
  const card = cards.find(({ seq }) => seq === asked) ?? cards[0];
  const frame = { isAskedFor: asked !== undefined, others: cards.length - 1 };

  function mostPressing() {
    if (card?.kind === "permission") return <PermissionCard key={card.seq} card={card} latest={latest} {...frame} />;
    if (card) return <QuestionCard key={card.seq} card={card} {...frame} />;
    if (proposedPlan && !turn)
      return <PlanCard key={proposedPlan.seq} plan={proposedPlan} isAskedFor={frame.isAskedFor} />;
    if (turn && plan.length > 0) {
      return (
        <section className="current-plan" aria-label="Plan">
          <PlanRow entries={plan} />
        </section>
      );
    }
    if (!proposal || !canSteer || latest.folded.rows.slice(-ROWS_IN_SIGHT).some(({ seq }) => seq === proposal.seq))
      return null;
    return (
      <p className="current-plan line">
        <MessagesSquare /> The agent proposes {count(proposal.chats.length, "new chat")}
        <button type="button" className="button line-action" onClick={() => showEvent(proposal.seq)}>
          Review
        </button>
      </p>
    );
  }
  const content = mostPressing();
  return content && <div className="dock">{content}</div>;
}
