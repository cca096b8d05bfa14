import { ArrowDown } from "lucide-react";
import { useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef } from "react";
import { useSearchParams } from "wouter";
import { useOpenChat } from "../chat/openChat.ts";
import { onSent } from "../composer/sent.ts";
import { useFileList } from "../files/useFileList.ts";
import { LinkedFiles } from "../markdown/FileLink.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useChatUsage } from "../usage/useChatUsage.ts";
import { activity } from "./activity.ts";
import { Announcer } from "./Announcer.tsx";
import { toBlocks } from "./blocks.ts";
import { Dock } from "./cards/Dock.tsx";
import { isWorking, type Transcript } from "./model.ts";
import { Blocks } from "./rows/Blocks.tsx";
import { Spending } from "./rows/TurnRow.tsx";
import { rowAt, shownRows } from "./shownRows.ts";
import { Standing } from "./standing.ts";
import { undoneBlocks } from "./undone.ts";
import { type Reading, useExcerpt } from "./useExcerpt.ts";
import { useSteadyScroll } from "./useSteadyScroll.ts";
import "./transcript.css";

export function TranscriptView({ transcript }: { transcript: Transcript }) {
  const chat = useOpenChat();
  const [search, setSearch] = useSearchParams();
  const asked = Number(search.get("at"));
  const at = Number.isSafeInteger(asked) && asked > 0 ? asked : undefined;
  const { cards, proposedPlan, proposal } = transcript;
  // A notification of a plan names the end of its turn.
  const askedPlan = at && proposedPlan && at >= proposedPlan.seq ? proposedPlan : undefined;
  const askedCard = cards.find(({ seq }) => seq === at) ?? askedPlan;

  const reading = useExcerpt(chat.id, transcript.latest);
  const { excerpt, hasEarlier, hasLater, isFollowing } = reading;
  const { scroller, content, strut, reveal } = useSteadyScroll(reading);
  const rows = useMemo(() => shownRows(excerpt, transcript, at), [excerpt, transcript, at]);
  const blocks = useMemo(() => toBlocks(rows), [rows]);
  const undone = useMemo(() => undoneBlocks(blocks), [blocks]);
  const marked = askedCard ? undefined : rowAt(rows, excerpt, at);

  const toReveal = useRef(false);
  const goTo = useEffectEvent((seq: number) => {
    toReveal.current = !askedCard;
    if (!askedCard) reading.loadAround(seq);
  });
  useLayoutEffect(() => void (at && goTo(at)), [at]);
  useLayoutEffect(() => {
    const row = toReveal.current && !isFollowing && content.current?.querySelector<HTMLElement>("[aria-current]");
    if (!row || !row.offsetHeight) return;
    toReveal.current = false;
    reveal(row);
    row.focus({ preventScroll: true });
  });

  function showLatest() {
    if (content.current?.contains(getSelection()?.anchorNode ?? null)) getSelection()?.removeAllRanges();
    reading.showLatest();
    if (at)
      setSearch(
        [...search].filter(([name]) => name !== "at"),
        { replace: true },
      );
  }
  // Somebody who has just sent a message wants to see it.
  const showSent = useEffectEvent(showLatest);
  useEffect(() => onSent(() => showSent()), []);

  const isIdle = !isWorking(transcript) && transcript.queue.length === 0 && !transcript.landing && !transcript.sync;
  const offer = transcript.sync ? undefined : transcript.offer;
  const check = hasLater ? undefined : rows.findLast(({ kind }) => kind === "check")?.seq;
  const standing = useMemo(
    () => ({ isCurrent: !hasLater, isIdle, offer, plan: proposedPlan?.seq, proposal: proposal?.seq, check, marked }),
    [hasLater, isIdle, offer, proposedPlan, proposal, check, marked],
  );
  const usage = useUsageByTurn(transcript);
  const doing = !hasLater && activity(transcript);
  return (
    <LinkedFiles value={useLinkedFiles(transcript)}>
      <div className="transcript">
        {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it */}
        <div ref={scroller} className="scroller" role="log" aria-label="Transcript" aria-live="off" tabIndex={0}>
          <div ref={strut} className="transcript-strut" />
          <div ref={content} className="transcript-rows">
            {hasEarlier && <More side="earlier" reading={reading} />}
            <Standing value={standing}>
              <Spending value={usage}>
                <Blocks blocks={blocks} undone={undone} />
              </Spending>
            </Standing>
            {doing && (
              <p className="line">
                <Spinner /> {doing}
              </p>
            )}
            {hasLater && <More side="later" reading={reading} />}
          </div>
        </div>
        {reading.failure?.load === "around" && <Problem error={reading.failure.error} />}
        {!isFollowing && (
          <button type="button" className="button jump-to-latest" onClick={showLatest}>
            <ArrowDown /> Jump to the latest
          </button>
        )}
      </div>
      <Dock transcript={transcript} asked={askedCard?.seq} />
      <Announcer transcript={transcript} />
    </LinkedFiles>
  );
}

function useLinkedFiles({ turn, turnSeq, filesSeq }: Transcript) {
  const { id, openFile } = useOpenChat();
  // A turn takes many checkpoints, and its new files can wait for its end.
  const paths = useFileList(id, turn ? Math.min(turnSeq, filesSeq) : filesSeq).data?.paths;
  const files = useMemo(() => new Set(paths), [paths]);
  return useMemo(() => ({ files, open: openFile }), [files, openFile]);
}

/** Fetched again as each turn starts and ends. */
function useUsageByTurn({ turn, turnSeq }: Transcript) {
  return useChatUsage(useOpenChat().id, turn ? turnSeq : turnSeq + 1)?.turns;
}

function More({ side, reading }: { side: "earlier" | "later"; reading: Reading }) {
  return (
    <div className="transcript-more">
      <button
        type="button"
        className="button quiet"
        onClick={side === "earlier" ? reading.loadEarlier : reading.loadLater}
      >
        {reading.loading === side && <Spinner />} Show {side}
      </button>
      {reading.failure?.load === side && <Problem error={reading.failure.error} />}
    </div>
  );
}
