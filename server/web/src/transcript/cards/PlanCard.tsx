import { ClipboardList } from "lucide-react";
import { useAgents } from "../../agents/agents.ts";
import { MODES } from "../../agents/modes.tsx";
import type { Mode } from "../../api/types.ts";
import { useChats } from "../../chat-list/chats.ts";
import { useOpenChat } from "../../chat/openChat.ts";
import { stopChat } from "../../chat/requests.ts";
import { noteSent } from "../../composer/sent.ts";
import { Dialog } from "../../ui/Dialog.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { useAction } from "../../ui/useAction.ts";
import { useOverlay } from "../../ui/useOverlay.ts";
import type { RowOf } from "../model.ts";
import { usePlanEdit } from "../planEdits.ts";
import { approvePlan } from "../requests.ts";
import { CardFrame } from "./CardFrame.tsx";

/** The choices about a plan. Its text is in the transcript, just above. */
export function PlanCard({ plan, isAskedFor }: { plan: RowOf<"proposed_plan">; isAskedFor: boolean }) {
  const { id, canSteer } = useOpenChat();
  const agentId = useChats()?.find((chat) => chat.id === id)?.agent;
  const canAsk =
    useAgents()
      .data?.find((agent) => agent.id === agentId)
      ?.modes.includes("ask") ?? true;
  const [edit, setEdit] = usePlanEdit(id, plan.seq);
  const editor = useOverlay<true>();
  const { run, pending, error } = useAction();

  async function approve(mode: Mode) {
    await approvePlan(id, { plan: plan.seq, mode, text: edit });
    setEdit(undefined);
    noteSent();
  }
  const approvals = (canAsk ? (["ask", "auto"] as const) : (["auto"] as const)).map((mode) => (
    <button
      key={mode}
      type="button"
      className={mode === "auto" ? "button primary" : "button"}
      title={MODES[mode].meaning}
      disabled={pending || edit?.trim() === ""}
      onClick={() => run(() => approve(mode))}
    >
      Approve in {MODES[mode].name}
    </button>
  ));

  return (
    <CardFrame
      isAskedFor={isAskedFor}
      others={0}
      icon={<ClipboardList />}
      title="The agent has a plan"
      error={editor.content ? undefined : error}
      buttons={approvals}
    >
      {canSteer ? (
        <div className="plan-choices">
          <p>{edit === undefined ? "To have it revised, send a message." : "Your edits go with the approval."}</p>
          <button type="button" className="button quiet" onClick={() => editor.open(true)}>
            Edit
          </button>
          <button type="button" className="button quiet" disabled={pending} onClick={() => run(() => stopChat(id))}>
            Drop
          </button>
        </div>
      ) : (
        <p className="tone-muted">It waits for approval.</p>
      )}
      {editor.content && (
        <Dialog title="Edit the plan" onClose={editor.close}>
          <textarea
            className="field plan-editor"
            aria-label="Plan"
            data-autofocus
            value={edit ?? plan.text}
            readOnly={pending}
            onChange={({ target }) => setEdit(target.value === plan.text ? undefined : target.value)}
          />
          <Problem error={error} />
          <div className="button-row plan-buttons">
            {edit !== undefined && (
              <button type="button" className="button quiet" onClick={() => setEdit(undefined)}>
                Reset
              </button>
            )}
            <button type="button" className="button" onClick={editor.close}>
              Close
            </button>
            {approvals}
          </div>
        </Dialog>
      )}
    </CardFrame>
  );
}
