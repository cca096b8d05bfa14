import { createContext } from "react";

/** What rows need to know beyond their own events. It seldom changes, so memoised rows stay that way. */
export const Standing = createContext({
  /** Whether the rows reach the end of the log. If not, a step that seems to run may have ended since. */
  isCurrent: true,
  isIdle: true,
  /** The row whose suggested next step still applies. */
  offer: undefined as number | undefined,
  /** The rows of the plan and the latest proposal, while they wait for an answer. */
  plan: undefined as number | undefined,
  proposal: undefined as number | undefined,
  /** The row of the latest check, which can be run again. */
  check: undefined as number | undefined,
  /** The row that the address names. */
  marked: undefined as number | undefined,
});
