import { CircleAlert, RotateCw, X } from "lucide-react";
import type { Attachment } from "../../api/types.ts";
import { IconButton } from "../../ui/IconButton.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { without } from "../draft.ts";
import { changeDraft } from "../drafts.ts";
import { Chip } from "./Chip.tsx";
import { cancelUpload, isTooLarge, uploadFiles, type Uploading } from "./uploads.ts";

interface Props {
  draftKey: string;
  attachments: Attachment[];
  uploads: Uploading[];
  /** What the preview shows, if that will go with the message. */
  page: Attachment | undefined;
  onLeavePageOut: () => void;
}

export function DraftAttachments({ draftKey, attachments, uploads, page, onLeavePageOut }: Props) {
  if (attachments.length + uploads.length === 0 && !page) return null;
  const remove = (gone: Attachment) =>
    changeDraft(draftKey, (draft) => ({ attachments: without(draft.attachments, [gone]) }));
  return (
    <div className="draft-attachments">
      <ul className="attachments" aria-label="Attached">
        {attachments.map((attachment, index) => (
          <Chip
            key={attachment.type === "upload" ? attachment.id : index}
            attachment={attachment}
            onRemove={() => remove(attachment)}
          />
        ))}
        {uploads.map((upload) => (
          <UploadChip key={`upload ${upload.id}`} upload={upload} />
        ))}
        {page && <Chip attachment={page} onRemove={onLeavePageOut} />}
      </ul>
      <Problem error={uploads.find(({ error }) => error)?.error} />
    </div>
  );
}

function UploadChip({ upload }: { upload: Uploading }) {
  const { draftKey, file, progress, error } = upload;
  function retry() {
    cancelUpload(upload);
    uploadFiles(draftKey, [file]);
  }
  return (
    <li className="attachment">
      <span>
        {error ? <CircleAlert className="tone-bad" aria-label="Failed" /> : <Spinner />}
        <span className="truncate">{file.name}</span>
      </span>
      {!error && <progress value={progress} aria-label={`Uploading ${file.name}`} />}
      {error && !isTooLarge(file) && (
        <IconButton label={`Try ${file.name} again`} icon={<RotateCw />} onClick={retry} />
      )}
      <IconButton label={`Remove ${file.name}`} icon={<X />} onClick={() => cancelUpload(upload)} />
    </li>
  );
}
