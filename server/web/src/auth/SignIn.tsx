import { KeyRound } from "lucide-react";
import { useState } from "react";
import { anonymousApi, statusOf, unwrap } from "../api/client.ts";
import { useProvider, visitProvider } from "../oidc/visit.ts";
import { canUsePasskeys, signInWithPasskey } from "../passkeys/webauthn.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Problem } from "../ui/Problem.tsx";
import { useStore } from "../ui/store.ts";
import { useAction } from "../ui/useAction.ts";
import { approval } from "./approval.ts";
import { Doorway } from "./Doorway.tsx";
import { openLink, readLink, signInLink } from "./link.ts";
import { keepToken, wasRevoked } from "./token.ts";

async function signInWith(token: string) {
  signInLink.set({});
  // An app on an iPhone's Home Screen has storage of its own, and links never open in it.
  const link = readLink(token);
  if (link) return openLink(link);
  // Anything else cannot go in a header.
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. Paste the whole of it, and nothing else.");
  await unwrap(anonymousApi.GET("/api/v1/me", { headers: { Authorization: `Bearer ${token}` } })).catch(
    (cause: unknown) => {
      throw statusOf(cause) === 401
        ? new Error("This server does not know that token. It may have been revoked.", { cause })
        : cause;
    },
  );
  keepToken(token);
}

export function SignIn({ linkError }: { linkError: Error | undefined }) {
  const provider = useProvider();
  return (
    <Doorway title="Sign in to Toyon">
      {useStore(wasRevoked) && <p role="alert">You were signed out: this device’s access has ended.</p>}
      {useStore(approval) && <p>Sign in here first. You can then approve the other device.</p>}
      <Problem error={linkError} />
      {provider && (
        <ActionButton primary action={() => visitProvider({ provider, purpose: "sign in" })}>
          Continue with {provider}
        </ActionButton>
      )}
      {canUsePasskeys && (
        <ActionButton primary={!provider} action={signInWithPasskey}>
          <KeyRound />
          Sign in with a passkey
        </ActionButton>
      )}
      {(provider || canUsePasskeys) && <p className="divider">or paste a token or a link</p>}
      <PasteBox />
      <dl className="sign-in-help">
        <dt>Signed in on another device?</dt>
        <dd>Open Settings there, and choose “Pair a phone”.</dd>
        <dt>New here, or locked out?</dt>
        <dd>Ask an admin for a link.</dd>
        <dt>Is this your server?</dt>
        <dd>
          Run <code>toyon</code> on it. It opens a link that signs you in.
        </dd>
      </dl>
    </Doorway>
  );
}

function PasteBox() {
  const [pasted, setPasted] = useState("");
  const { run, pending, error } = useAction();
  return (
    <>
      <form
        className="inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          void run(() => signInWith(pasted.trim()));
        }}
      >
        <input
          className="field"
          type="password"
          aria-label="Token"
          placeholder="Token or link"
          autoComplete="off"
          value={pasted}
          onChange={(event) => setPasted(event.target.value)}
        />
        <button className="button" disabled={pending || !pasted.trim()}>
          Sign in
        </button>
      </form>
      <Problem error={error} />
    </>
  );
}
