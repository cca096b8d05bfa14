import { ClipboardList, ShieldCheck, Zap } from "lucide-react";
import type { ReactNode } from "react";
import type { Mode } from "../api/types.ts";

export const MODES: Record<Mode, { name: string; meaning: string; icon: ReactNode }> = {
  auto: { name: "Auto", meaning: "Edits and runs commands without asking", icon: <Zap /> },
  ask: { name: "Ask", meaning: "Asks before each edit and command", icon: <ShieldCheck /> },
  plan: { name: "Plan", meaning: "Changes no files, and ends with a plan", icon: <ClipboardList /> },
};

const NARROWEST_FIRST: Mode[] = ["plan", "ask", "auto"];

export const narrowerOf = (one: Mode, other: Mode | undefined) =>
  NARROWEST_FIRST.find((mode) => mode === one || mode === other);
