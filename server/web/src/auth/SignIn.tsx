import { useState } from "react";
import { anonymousApi, statusOf, unwrap } from "../api/client.ts";
import { Logo } from "../ui/Logo.tsx";
import { Problem } from "../ui/Problem.tsx";
import { useStore } from "../ui/store.ts";
import { useAction } from "../ui/useAction.ts";
import { signInLink, signInWithCode } from "./link.ts";
import { keepToken, wasRevoked } from "./token.ts";
import "./auth.css";

async function signInWith(token: string) {
  signInLink.set({});
  // An app on an iPhone's Home Screen has storage of its own, and links never open in it.
  const code = /#(?:.*&)?code=([^&]+)/.exec(token)?.[1];
  if (code) return signInWithCode(code);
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
  const [pasted, setPasted] = useState("");
  const { run, pending, error } = useAction();
  return (
    <main className="sign-in">
      <Logo size={40} />
      <h1>Sign in to Toyon</h1>
      {useStore(wasRevoked) && <p role="alert">You were signed out: this device’s access has ended.</p>}
      <Problem error={linkError} />
      <p>Run this on the machine that Toyon runs on. It opens a link that signs you in.</p>
      <pre className="sign-in-command">toyon</pre>
      <p className="divider">or paste a token or a link</p>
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
        <button className="button primary" disabled={pending || !pasted.trim()}>
          Sign in
        </button>
      </form>
      <Problem error={error} />
    </main>
  );
}
