import { type KeyboardEvent, useEffect, useEffectEvent, useState } from "react";
import type { Diff, LandingPlan } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { MissingToken } from "../credentials/MissingToken.tsx";
import { Markdown } from "../markdown/Markdown.tsx";
import { Callout } from "../ui/Callout.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Disclosure } from "../ui/Disclosure.tsx";
import { isPressed } from "../ui/keys.ts";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { attempt } from "../ui/toast.tsx";
import { useAction } from "../ui/useAction.ts";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { WithCode } from "../ui/WithCode.tsx";
import { fetchPlan, land } from "./requests.ts";
import { useLandingDraft } from "./useLandingDraft.ts";
import { Warnings } from "./Warnings.tsx";
import { headings, outcome } from "./words.ts";
import "./landing.css";

interface Props {
  diff: Diff;
  firstPlan: LandingPlan;
  /** The chat's open pull request. */
  pull: number | undefined;
  /** How many people have approved the files. */
  approvals: number;
  onClose: () => void;
}

export function LandSheet({ diff, firstPlan, pull, approvals, onClose }: Props) {
  const chat = useOpenChat();
  const isPhone = useIsPhone();
  const [plan, setPlan] = useState(firstPlan);
  const draft = useLandingDraft(chat.id, plan);
  const [allowsSecrets, setAllowsSecrets] = useState(false);
  const { run, pending, error } = useAction();

  const { message, recap } = draft;
  const { title, action } = headings(plan, diff.files.length, pull);
  const hasSecret = plan.warnings.some(({ kind }) => kind === "secret");
  const isReady =
    !pending && message.trim() !== "" && !plan.refusal && !plan.needs_token && (allowsSecrets || !hasSecret);

  async function lookAgain() {
    const next = await fetchPlan(chat.id);
    // A tick is for the warnings that were shown.
    if (next.checkpoint !== plan.checkpoint) setAllowsSecrets(false);
    setPlan(next);
  }

  // An approval may come while the sheet is open.
  const onApproved = useEffectEvent(() => plan.refusal && void attempt(lookAgain));
  useEffect(() => void (approvals > 0 && onApproved()), [approvals]);

  async function submit() {
    // They are still there if the landing fails.
    await draft.save();
    await land(chat.id, { message, recap, checkpoint: diff.checkpoint, allow_secrets: allowsSecrets });
    onClose();
    // Progress and the result are in the log, where every device sees them.
    chat.showTranscript();
  }
  const onKeyDown = (event: KeyboardEvent) => isReady && isPressed("Mod+Enter", event.nativeEvent) && run(submit);

  function showPull() {
    onClose();
    chat.showPull();
  }

  return (
    <Dialog title={title} onClose={onClose}>
      {plan.refusal && (
        <Callout tone="warn" title="You cannot land this now">
          <p>
            <WithCode text={plan.refusal} />
          </p>
        </Callout>
      )}
      {plan.warnings.length > 0 && (
        <Callout tone={hasSecret ? "bad" : "warn"} title="Look at these first">
          <Warnings warnings={plan.warnings} onLeave={onClose} />
          {hasSecret && (
            <label className="tick">
              <input
                type="checkbox"
                checked={allowsSecrets}
                onChange={({ target }) => setAllowsSecrets(target.checked)}
              />
              Land it even if it holds a secret
            </label>
          )}
        </Callout>
      )}
      {plan.needs_token && <MissingToken address={plan.needs_token} onAdded={lookAgain} />}
      {plan.pushed && (
        <Callout tone="good" title="It already has all of these changes">
          <p>
            <button type="button" className="text-button" onClick={showPull}>
              Show its checks and reviews
            </button>
          </p>
        </Callout>
      )}
      <p className="tone-muted">
        <WithCode text={outcome(plan)} />
      </p>
      <label>
        Commit message
        <textarea
          className="field"
          rows={isPhone ? 2 : 3}
          value={message}
          onChange={({ target }) => draft.edit({ message: target.value })}
          onKeyDown={onKeyDown}
        />
      </label>
      {plan.route === "pr" ? (
        <label>
          Recap, for the pull request’s description
          <textarea
            className="field"
            rows={isPhone ? 3 : 5}
            value={recap}
            onChange={({ target }) => draft.edit({ recap: target.value })}
            onKeyDown={onKeyDown}
          />
        </label>
      ) : (
        recap && (
          <Disclosure className="land-recap" summary="Recap">
            <Markdown text={recap} />
          </Disclosure>
        )
      )}
      <p className="hint">
        It takes the files as Changes shows them, whatever the agent did with git.{" "}
        {draft.isEdited && (
          <button type="button" className="text-button" onClick={() => run(() => draft.reset().then(lookAgain))}>
            Use the agent’s words
          </button>
        )}
      </p>
      <div className="sheet-footer">
        <Problem error={error} />
        <div className="button-row">
          <button type="button" className="button" data-autofocus={plan.refusal ? true : undefined} onClick={onClose}>
            Cancel
          </button>
          {/* On a phone, starting in the field would raise the keyboard for a message that is usually right. */}
          <button
            type="button"
            className="button primary"
            data-autofocus={(isPhone && plan.warnings.length === 0) || undefined}
            disabled={!isReady}
            onClick={() => run(submit)}
          >
            {pending && <Spinner />}
            {action}
          </button>
        </div>
      </div>
    </Dialog>
  );
}
