import type { Card, Transcript } from "../model.ts";
import { PlanRow } from "../rows/PlanRow.tsx";
import { PermissionCard } from "./PermissionCard.tsx";
import { QuestionCard } from "./QuestionCard.tsx";
import "./cards.css";

/** What stays at hand below the transcript, wherever that is scrolled to: an open card, or else the running turn's plan. */
export function Dock({ transcript, askedCard }: { transcript: Transcript; askedCard: Card | undefined }) {
  const { cards, turn, plan, latest } = transcript;
  const card = askedCard ?? cards[0];
  const frame = { isAskedFor: Boolean(askedCard), others: cards.length - 1 };
  if (!card && !(turn && plan.length > 0)) return null;
  return (
    <div className="dock">
      {card?.kind === "permission" && <PermissionCard key={card.seq} card={card} latest={latest} {...frame} />}
      {card?.kind === "question" && <QuestionCard key={card.seq} card={card} {...frame} />}
      {!card && (
        <section className="current-plan" aria-label="Plan">
          <PlanRow entries={plan} />
        </section>
      )}
    </div>
  );
}
