import { GitMerge } from "lucide-react";
import { useState } from "react";
import type { Diff, LandingPlan } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { useCommands } from "../commands/useCommands.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { attempt } from "../ui/toast.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { LandSheet } from "./LandSheet.tsx";
import { fetchPlan } from "./requests.ts";

interface Props {
  diff: Diff;
  /** The chat's open pull request. */
  pull: number | undefined;
  /** How many people have approved the files. */
  approvals: number;
  /** Whether a turn, a landing or a sync is under way. */
  isBusy: boolean;
  /** Whether `diff` may be out of date. */
  isStale: boolean;
}

export function LandButton({ diff, pull, approvals, isBusy, isStale }: Props) {
  const chat = useOpenChat();
  // The sheet holds on to the diff that it opened with, so only what the person saw can land.
  const sheet = useOverlay<{ diff: Diff; firstPlan: LandingPlan }>();
  const [isOpening, setOpening] = useState(false);
  const canLand = !isBusy && !isStale;

  async function open() {
    if (isOpening) return;
    setOpening(true);
    await attempt(async () => sheet.open({ diff, firstPlan: await fetchPlan(chat.id) }));
    setOpening(false);
  }
  useCommands([canLand && { id: "land", title: "Land these changes…", icon: <GitMerge />, run: open }]);

  return (
    <>
      <button
        type="button"
        className="button primary"
        title={isBusy ? "Wait for the work under way to end" : undefined}
        disabled={!canLand}
        onClick={open}
      >
        {isOpening ? <Spinner /> : <GitMerge />} Land
      </button>
      {sheet.content && <LandSheet {...sheet.content} pull={pull} approvals={approvals} onClose={sheet.close} />}
    </>
  );
}
