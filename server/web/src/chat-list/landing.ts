import type { LandingStep, PullRequest } from "../api/types.ts";
import { count } from "../ui/text.ts";

export const LANDING_STEPS: Record<LandingStep, string> = {
  waiting: "Queued to land",
  hooks: "Running hooks",
  checking: "Checking to land",
  checked: "Passed, waiting its turn",
};

/** How a pull request stands, the most pressing first. */
export function pullFacts({ state, checks, threads, auto_merge }: PullRequest): string[] {
  if (state !== "open") return [state];
  const facts = [
    checks === "failed" && "checks failed",
    threads > 0 && count(threads, "open thread"),
    auto_merge && "merges when ready",
    checks && checks !== "failed" && `checks ${checks}`,
  ].filter((fact) => typeof fact === "string");
  return facts.length > 0 ? facts : ["open"];
}
