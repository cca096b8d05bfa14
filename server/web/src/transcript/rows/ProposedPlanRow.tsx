import { ClipboardList, PencilLine } from "lucide-react";
import { use } from "react";
import { useOpenChat } from "../../chat/openChat.ts";
import { addToDraft } from "../../composer/drafts.ts";
import { Markdown } from "../../markdown/Markdown.tsx";
import type { RowOf } from "../model.ts";
import { usePlanEdit } from "../planEdits.ts";
import { Standing } from "../standing.ts";

export function ProposedPlanRow({ row }: { row: RowOf<"proposed_plan"> }) {
  const { id, canSteer } = useOpenChat();
  const [edit, setEdit] = usePlanEdit(id, row.seq);
  const isWaiting = use(Standing).plan === row.seq;
  function takeBack(text: string) {
    addToDraft(id, { text, attachments: [] });
    setEdit(undefined);
  }
  return (
    <>
      {!row.isReply && (
        <div className="proposed-plan reply">
          <p className="line">
            <ClipboardList /> Plan
          </p>
          <Markdown text={row.text} />
        </div>
      )}
      {edit && !isWaiting && canSteer && (
        <p className="line">
          <PencilLine /> Your edit of this plan was not sent.
          <button type="button" className="text-button" onClick={() => takeBack(edit)}>
            Use its text
          </button>
        </p>
      )}
    </>
  );
}
