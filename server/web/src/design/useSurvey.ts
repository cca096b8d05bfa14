import { useEffect, useState } from "react";
import type { ComponentName } from "../page/protocol.ts";
import { useLink, usePage } from "../preview/link.ts";

/** A page changes its theme and what it shows without saying so. */
const AGAIN_MS = 1500;

interface Question {
  tokens: string[];
  components: ComponentName[];
}

interface Answer {
  to: Question;
  values: string[];
  counts: number[];
}

/** The page's live values and counts, in the order of `question`, which must be memoised. */
export function useSurvey(question: Question) {
  const link = useLink();
  const [isConnected, version, trail] = [usePage("isConnected"), usePage("version"), usePage("trail")];
  const [answer, setAnswer] = useState<Answer>();

  useEffect(() => {
    if (!isConnected || question.tokens.length + question.components.length === 0) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let askedAt: number | undefined;
    function ask() {
      askedAt = performance.now();
      link.send({ type: "survey", ...question });
    }
    const stopListening = link.listen((message) => {
      if (message.type !== "surveyed" || askedAt === undefined) return;
      const { values, counts } = message;
      if (values.length !== question.tokens.length || counts.length !== question.components.length) return;
      const isKnown = (known: Answer) =>
        known.to === question && `${known.values}${known.counts}` === `${values}${counts}`;
      setAnswer((known) => (known && isKnown(known) ? known : { to: question, values, counts }));
      // A large page is asked less often.
      timer = setTimeout(ask, Math.max(AGAIN_MS, (performance.now() - askedAt) * 10));
      askedAt = undefined;
    });
    ask();
    return () => {
      stopListening();
      clearTimeout(timer);
    };
  }, [link, question, isConnected, version, trail]);

  return isConnected && answer?.to === question ? answer : undefined;
}
