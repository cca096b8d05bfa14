import { ExternalLink, RefreshCw } from "lucide-react";
import { useId } from "react";
import useSWR from "swr";
import type { ForgeCheck, PullDetail, PullRequest, Thread } from "../api/types.ts";
import { pullFacts } from "../chat-list/landing.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { noteSent } from "../composer/sent.ts";
import { useRetryId } from "../composer/useRetryId.ts";
import { MissingToken } from "../credentials/MissingToken.tsx";
import { fetchPlan } from "../landing/requests.ts";
import { Callout } from "../ui/Callout.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";
import { WithCode } from "../ui/WithCode.tsx";
import { Checks, Threads } from "./findings.tsx";
import { ForgeLink } from "./ForgeLink.tsx";
import { PullIcon } from "./PullIcon.tsx";
import { cancelAutoMerge, fetchPull, mergePull, sendFeedback } from "./requests.ts";
import "./pulls.css";

/** Each look counts against the forge's rate limit, so a failure is not tried again by itself. */
const SPARINGLY = { refreshInterval: 30_000, shouldRetryOnError: false, dedupingInterval: 0, keepPreviousData: true };
/** What one message may hold. */
const MOST_SENT = 50;

function mergeLabel({ blocked, checks }: PullRequest) {
  if (blocked) return "Merge when ready";
  return checks === "failed" || checks === "running" ? "Merge anyway" : "Merge";
}

interface Props {
  /** As the chat last heard of it. */
  known: PullRequest;
  filesSeq: number;
  /** How many people have approved the chat's files. */
  approvals: number;
  onClose: () => void;
}

export function PullSheet({ known, filesSeq, approvals, onClose }: Props) {
  const chat = useOpenChat();
  // Nothing is taken from an earlier opening: Merge must not be offered on old news.
  const opening = useId();
  const detail = useSWR<PullDetail, Error>(["pull", opening, known], () => fetchPull(chat.id), SPARINGLY);
  const plan = useSWR(chat.canLand && ["plan", opening, filesSeq, approvals], () => fetchPlan(chat.id), {
    dedupingInterval: 0,
  });
  const { run, pending, error } = useAction();
  const retryId = useRetryId();

  const { pull, checks, threads } = detail.data ?? { pull: known, checks: [], threads: [] };
  const isOpen = pull.state === "open";
  const canAct = chat.canSteer && isOpen;
  const canMerge = chat.canLand && isOpen;
  const refusal = plan.data?.merge_refusal;
  const failed = checks.filter(({ state }) => state === "failed").slice(0, MOST_SENT);
  const unresolved = threads.filter(({ resolved }) => !resolved).slice(0, MOST_SENT - failed.length);

  /** What follows is in the transcript. */
  const finish = (request: () => Promise<unknown>) =>
    run(async () => {
      await request();
      onClose();
      noteSent();
      chat.showTranscript();
    });

  function send(someChecks: ForgeCheck[], someThreads: Thread[]) {
    const ids = { checks: someChecks.map(({ id }) => id), threads: someThreads.map(({ id }) => id) };
    void finish(() => sendFeedback(chat.id, { ...ids, id: retryId(ids) }));
  }

  function leaveFor(go: () => void) {
    onClose();
    go();
  }

  return (
    <Dialog title={pull.title} className="pull-sheet" onClose={onClose} light>
      <div className="pull-standing">
        <PullIcon pull={pull} />
        <p>
          <ForgeLink url={pull.url}>
            Pull request #{pull.number} <ExternalLink />
          </ForgeLink>
          <span className="hint">{pullFacts(pull).join(" · ")}</span>
        </p>
        <IconButton
          label="Refresh"
          icon={detail.isValidating ? <Spinner /> : <RefreshCw />}
          onClick={() => void detail.mutate()}
        />
      </div>
      <Problem error={detail.error} />
      {canMerge && plan.data?.needs_token && (
        <MissingToken address={plan.data.needs_token} onAdded={() => Promise.all([plan.mutate(), detail.mutate()])} />
      )}
      {canMerge && plan.data?.pushed === false && (
        <Callout tone="warn" title="It lacks this chat’s latest changes">
          <p>
            <button type="button" className="text-button" onClick={() => leaveFor(() => chat.show("changes", {}))}>
              Look them over, and land them
            </button>
          </p>
        </Callout>
      )}
      {!detail.data && !detail.error && <Loading />}
      {detail.data && (
        <>
          <h3>{checks.length > 0 ? "Checks" : "No checks"}</h3>
          <Checks checks={checks} disabled={pending} onSend={canAct ? (check) => send([check], []) : undefined} />
          <h3>{threads.length > 0 ? "Review" : "No review comments"}</h3>
          <Threads
            threads={threads}
            disabled={pending}
            onSend={canAct ? (thread) => send([], [thread]) : undefined}
            onOpenFile={(path, line) => leaveFor(() => chat.openFile(path, line))}
          />
        </>
      )}
      <div className="sheet-footer">
        {isOpen && pull.blocked && <p className="hint">It cannot be merged yet. {pull.blocked}</p>}
        {canMerge && refusal && !pull.auto_merge && (
          <p className="hint">
            <WithCode text={refusal} />
          </p>
        )}
        <Problem error={error} />
        <div className="button-row">
          <button type="button" className="button" onClick={onClose}>
            Close
          </button>
          {canAct && failed.length + unresolved.length > 1 && (
            <button type="button" className="button" disabled={pending} onClick={() => send(failed, unresolved)}>
              Send all to agent
            </button>
          )}
          {canMerge &&
            (pull.auto_merge ? (
              <button
                type="button"
                className="button"
                disabled={pending}
                onClick={() => run(() => cancelAutoMerge(chat.id).then(() => detail.mutate()))}
              >
                Cancel auto-merge
              </button>
            ) : (
              <button
                type="button"
                className="button primary"
                disabled={pending || !detail.data || Boolean(refusal)}
                onClick={() => finish(() => mergePull(chat.id, Boolean(pull.blocked)))}
              >
                {mergeLabel(pull)}
              </button>
            ))}
        </div>
      </div>
    </Dialog>
  );
}
