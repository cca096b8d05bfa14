import type { LandingPlan, TeamDetail } from "../api/types.ts";
import { count, names } from "../ui/text.ts";

const METHODS = { squash: "as one commit", merge: "with a merge commit", rebase: "with their commits rebased" };

/** `pull` is the chat's open pull request. */
export function headings({ route, trunk }: LandingPlan, files: number, pull: number | undefined) {
  const what = count(files, "file");
  if (route !== "pr") return { title: `Land ${what} on ${trunk}`, action: "Land" };
  return pull
    ? { title: `Update pull request #${pull}`, action: "Update" }
    : { title: `Propose ${what} for ${trunk}`, action: "Open pull request" };
}

/** What landing will do, with commands in `backticks`. */
export function outcome({ route, method, trunk, check, automerge }: LandingPlan) {
  const how = METHODS[method];
  const result = {
    merge: `join ${trunk} ${how}. Nothing is pushed.`,
    push: `are pushed to ${trunk} ${how}.`,
    pr: automerge
      ? `go to a pull request, which merges by itself ${how} once it can.`
      : `go to a pull request, to be merged later ${how}.`,
  }[route];
  return check
    ? `If \`${check}\` passes on them and the latest ${trunk}, the changes ${result}`
    : `The changes ${result} The project has no check.`;
}

export function describeLanders({ team: { landers }, people }: TeamDetail) {
  if (!landers) return "Whoever drives a chat can land it.";
  return `Only ${names([...people.filter(({ id }) => landers.includes(id)), { name: "admins" }])} can land.`;
}
