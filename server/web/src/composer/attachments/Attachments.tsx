import type { Attachment } from "../../api/types.ts";
import { Chip } from "./Chip.tsx";

/** Those of a message that was sent. */
export function Attachments({ attachments }: { attachments: Attachment[] }) {
  if (attachments.length === 0) return null;
  return (
    <ul className="attachments" aria-label="Attachments">
      {attachments.map((attachment, index) => (
        <Chip key={index} attachment={attachment} />
      ))}
    </ul>
  );
}
