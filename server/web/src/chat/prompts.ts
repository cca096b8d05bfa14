// The messages behind the buttons that hand a problem to the agent.

import type { DevServer } from "../transcript/model.ts";
import { stripEscapes } from "../ui/text.ts";

const withLog = (text: string, log: string) =>
  log.trim() ? `${text}\n\nThe end of its output:\n\n${stripEscapes(log).trim()}` : text;

export const fixServer = (name: string, { reason, log }: DevServer) =>
  withLog(`Fix the dev server "${name}", which failed. ${reason}`, log);

export const resolveConflicts = (paths: string[], cause: string) =>
  `Resolve the conflict markers that ${cause} left in these files, keeping the intent of both sides:\n\n${paths.join("\n")}`;

export const fixPageErrors = (route: string, errors: string[]) =>
  `Fix the errors that the page reported at ${route}. They are quoted from it:\n\n${errors.join("\n").replace(/^/gm, "> ")}`;
