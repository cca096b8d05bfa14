import { MonitorSmartphone, X } from "lucide-react";
import { IconButton } from "../ui/IconButton.tsx";
import type { Content } from "./draft.ts";
import { addToDraft, dropRival } from "./drafts.ts";

/** Offers what another device wrote at the same time as this one. */
export function RivalDraft({ draftKey, rival }: { draftKey: string; rival: Content }) {
  function add() {
    addToDraft(draftKey, rival);
    dropRival(draftKey);
  }
  return (
    <div className="rival-draft">
      <MonitorSmartphone />
      <span className="truncate" title={rival.text}>
        From another device: {rival.text || "attachments"}
      </span>
      <button type="button" className="text-button" onClick={add}>
        Add it
      </button>
      <IconButton label="Discard the other draft" icon={<X />} onClick={() => dropRival(draftKey)} />
    </div>
  );
}
