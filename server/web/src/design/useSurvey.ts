import { useEffect, useState } from "react";
import type { ComponentName } from "../page/protocol.ts";
import { useLink, usePage, usePageMessages } from "../preview/link.ts";

/** A page changes its theme and what it shows without saying so. */
const AGAIN_MS = 1500;

interface Question {
  tokens: string[];
  components: ComponentName[];
}

/** The page's live values and counts, in the order of `question`, which must be memoised. */
export function useSurvey(question: Question) {
  const link = useLink();
  const [isConnected, version, trail] = [usePage("isConnected"), usePage("version"), usePage("trail")];
  const [answer, setAnswer] = useState<{ to: Question; values: string[]; counts: number[] }>();

  useEffect(() => {
    if (!isConnected || question.tokens.length + question.components.length === 0) return;
    const ask = () => document.hidden || link.send({ type: "survey", ...question });
    ask();
    const timer = setInterval(ask, AGAIN_MS);
    return () => clearInterval(timer);
  }, [link, question, isConnected, version, trail]);

  usePageMessages((message) => {
    if (message.type !== "surveyed") return;
    const { values, counts } = message;
    if (values.length !== question.tokens.length || counts.length !== question.components.length) return;
    const isKnown = answer?.to === question && `${answer.values}${answer.counts}` === `${values}${counts}`;
    if (!isKnown) setAnswer({ to: question, values, counts });
  });

  return isConnected && answer?.to === question ? answer : undefined;
}
