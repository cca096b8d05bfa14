import { KeyRound, X } from "lucide-react";
import { mutate } from "swr";
import { IconButton } from "../ui/IconButton.tsx";
import { attempt, toast } from "../ui/toast.tsx";
import { useAction } from "../ui/useAction.ts";
import { passkeyOffer } from "./offer.ts";
import { addPasskey } from "./webauthn.ts";
import "./passkeys.css";

async function accept() {
  await addPasskey();
  toast("Passkey added");
  await mutate("passkeys");
}

/** A strip above the app, until it is answered. */
export function PasskeyOffer() {
  const { run, pending } = useAction();
  return (
    <aside className="passkey-offer" aria-label="Passkey">
      <KeyRound />
      <p>With a passkey, this device can sign back in by itself.</p>
      <button type="button" className="button" disabled={pending} onClick={() => run(() => attempt(accept))}>
        Add one
      </button>
      <IconButton label="Not now" icon={<X />} onClick={() => passkeyOffer.set("")} />
    </aside>
  );
}
