import type { PullRequest } from "../api/types.ts";
import { pullFacts } from "../chat-list/landing.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { PullIcon } from "./PullIcon.tsx";
import "../ui/status-bar.css";

export function PullBar({ pull }: { pull: PullRequest }) {
  const { showPull } = useOpenChat();
  return (
    <section className="status-bar" aria-label="Pull request">
      <PullIcon pull={pull} />
      <p>
        <strong className="truncate">{pull.title}</strong>
        <span className="hint">{[`#${pull.number}`, ...pullFacts(pull)].join(" · ")}</span>
      </p>
      <button type="button" className="button" aria-label="Show the pull request" onClick={showPull}>
        Show
      </button>
    </section>
  );
}
