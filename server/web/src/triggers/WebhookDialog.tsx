import type { Trigger } from "../api/types.ts";
import { Copyable } from "../ui/Copyable.tsx";
import { Dialog, DoneRow } from "../ui/Dialog.tsx";
import { WithCode } from "../ui/WithCode.tsx";

const SIGNING =
  "POST to it with the header `X-Hub-Signature-256`: `sha256=` and the body’s HMAC-SHA256 in hex, with the secret as " +
  "its key. GitHub signs this way by itself. The same body starts no second chat.";

/** How to call a webhook. Its secret is there only as it is made. */
export function WebhookDialog({ trigger: { url, secret }, onClose }: { trigger: Trigger; onClose: () => void }) {
  return (
    <Dialog title="Call this webhook" onClose={onClose}>
      <p>
        <WithCode text={SIGNING} />
      </p>
      <div className="shown-once">
        <h3>Address</h3>
        <Copyable label="Copy the address" text={url ?? ""} />
      </div>
      <div className="shown-once">
        <h3>Secret</h3>
        {secret && <Copyable label="Copy the secret" text={secret} />}
        <p className="hint">
          {secret
            ? "Copy it now. It is not shown again."
            : "It was shown only once. If it is lost, add another trigger."}
        </p>
      </div>
      <DoneRow onClose={onClose} />
    </Dialog>
  );
}
