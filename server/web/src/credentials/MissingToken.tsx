import { useState } from "react";
import { Callout } from "../ui/Callout.tsx";
import { Problem } from "../ui/Problem.tsx";
import { SecretField } from "../ui/SecretField.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";
import { addCredential } from "./requests.ts";

/** Takes a person's own token for one repository, where they find that they need it. */
export function MissingToken({ address, onAdded }: { address: string; onAdded: () => Promise<unknown> }) {
  const [token, setToken] = useState("");
  const { run, pending, error } = useAction();
  return (
    <Callout tone="warn" title="Add a token first">
      <p>
        It must be able to push to <code>{address}</code> and open pull requests there. No agent sees it.
      </p>
      <form
        className="inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          void run(() => addCredential({ address, token }).then(onAdded));
        }}
      >
        <SecretField
          aria-label="Token"
          placeholder="Token"
          value={token}
          onChange={({ target }) => setToken(target.value)}
        />
        <button className="button" disabled={pending || !token.trim()}>
          {pending && <Spinner />}
          Add token
        </button>
      </form>
      <Problem error={error} />
    </Callout>
  );
}
