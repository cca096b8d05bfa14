import { X } from "lucide-react";
import { use } from "react";
import type { Attachment } from "../../api/types.ts";
import { OpenChatContext } from "../../chat/openChat.ts";
import { Dialog } from "../../ui/Dialog.tsx";
import { IconButton } from "../../ui/IconButton.tsx";
import { attempt } from "../../ui/toast.tsx";
import { useOverlay } from "../../ui/useOverlay.ts";
import { describe } from "./describe.tsx";
import { download, isImage, useImageUrl } from "./files.ts";
import "./attachments.css";

/** An attachment. Pressing it shows what it holds. */
export function Chip({ attachment, onRemove }: { attachment: Attachment; onRemove?: () => void }) {
  const chat = use(OpenChatContext);
  const overlay = useOverlay<true>();
  const { icon, name, detail, content, place } = describe(attachment);
  const upload = attachment.type === "upload" ? attachment : undefined;
  const image = useImageUrl(upload && isImage(upload) ? upload.id : undefined);

  const openPlace = place && chat ? () => chat.openFile(place.path, place.line) : undefined;
  function show() {
    if (upload && !image.url) void attempt(() => download(upload));
    else if (image.url || (content && !(openPlace && attachment.type === "element"))) overlay.open(true);
    else openPlace?.();
  }

  const isPicture = upload && isImage(upload) && !image.hasFailed;
  return (
    <li className={isPicture ? "attachment picture" : "attachment"}>
      <button type="button" aria-label={isPicture ? name : undefined} title={place?.path ?? name} onClick={show}>
        {isPicture ? (
          image.url && <img src={image.url} alt={name} />
        ) : (
          <>
            {icon}
            <span className="truncate">
              {name} {detail && <small>{detail}</small>}
            </span>
          </>
        )}
      </button>
      {onRemove && <IconButton label={`Remove ${name}`} icon={<X />} onClick={onRemove} />}
      {overlay.content && (
        <Dialog title={name} onClose={overlay.close} light>
          {image.url ? (
            <img className="attachment-image" src={image.url} alt={name} />
          ) : (
            <pre className="log">{content}</pre>
          )}
          <div className="button-row">
            <button type="button" className="button" onClick={overlay.close}>
              Close
            </button>
          </div>
        </Dialog>
      )}
    </li>
  );
}
