import type { Budget, Usage } from "../api/types.ts";
import { allTokens, describeBudget } from "./format.ts";
import "./usage.css";

const NEARLY_SPENT = 0.8;

/** How near the nearer limit is. */
export function BudgetMeter({ usage, budget }: { usage: Usage; budget: Budget }) {
  const limits = describeBudget(budget);
  if (!limits) return null;
  const share = (used: number, limit: number | null | undefined) => (limit == null ? 0 : limit > 0 ? used / limit : 1);
  const spent = Math.max(share(usage.usd ?? 0, budget.usd), share(allTokens(usage), budget.tokens));
  const tone = spent >= 1 ? "tone-bad" : spent >= NEARLY_SPENT ? "tone-warn" : "tone-active";
  // A money budget charges for these too, at a high guess that the cost leaves out.
  const isMore = budget.usd != null && usage.unpriced_tokens > 0;
  return (
    <div className="budget-meter">
      <div aria-hidden>
        <div className={tone} style={{ width: `${Math.min(spent, 1) * 100}%` }} />
      </div>
      <span className="hint">
        {isMore && "At least "}
        {Math.floor(spent * 100)}% of {limits}
      </span>
    </div>
  );
}
