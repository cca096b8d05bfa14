import type { PauseReason } from "../api/types.ts";

export const PAUSE_TITLES: Record<PauseReason, string> = {
  chat_budget: "Budget reached",
  user_budget: "Monthly budget reached",
  plan_limit: "Plan’s usage limit reached",
  sign_in: "Needs a sign-in",
  disk: "Out of disk space",
  memory: "Out of memory",
  user_memory: "Owner’s memory limit reached",
  waiting: "Waiting for another chat",
};
