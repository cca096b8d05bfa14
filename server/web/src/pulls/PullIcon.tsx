import { GitMerge, GitPullRequest, GitPullRequestClosed } from "lucide-react";
import type { PullRequest } from "../api/types.ts";

export function PullIcon({ pull: { state, checks, threads } }: { pull: PullRequest }) {
  if (state === "merged") return <GitMerge className="tone-good" />;
  if (state === "closed") return <GitPullRequestClosed className="tone-faint" />;
  return <GitPullRequest className={checks === "failed" ? "tone-bad" : threads > 0 ? "tone-warn" : "tone-active"} />;
}
