import { useState } from "react";
import useSWRImmutable from "swr/immutable";
import { anonymousApi, statusOf, unwrap } from "../api/client.ts";
import { offerPasskey } from "../passkeys/webauthn.ts";
import { aRole, ROLES } from "../people/roles.ts";
import type { Invitation } from "../people/users.ts";
import { Callout } from "../ui/Callout.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useStore } from "../ui/store.ts";
import { useAction } from "../ui/useAction.ts";
import { DeadEnd, Doorway } from "./Doorway.tsx";
import { endArrival } from "./link.ts";
import { keepToken, token } from "./token.ts";

const REFUSED = 400;

export function Join({ code }: { code: string }) {
  const { data: invitation, error } = useSWRImmutable<Invitation, Error>(
    ["invitation", code],
    () => unwrap(anonymousApi.POST("/api/v1/sign-in/invitation", { body: { code } })),
    // The code has left the address bar, so a reload could not try again.
    { revalidateOnMount: true, shouldRetryOnError: (cause) => statusOf(cause) !== REFUSED, errorRetryInterval: 1000 },
  );
  if (error) return <DeadEnd title="This invitation cannot be opened" error={error} />;
  return invitation ? <JoinForm code={code} invitation={invitation} /> : <Loading />;
}

function JoinForm({ code, invitation }: { code: string; invitation: Invitation }) {
  const [name, setName] = useState(invitation.name ?? "");
  const [email, setEmail] = useState("");
  const { run, pending, error } = useAction();
  const isSignedIn = Boolean(useStore(token));

  async function join() {
    const body = { code, name: name.trim(), email: email.trim() || null };
    const signedIn = await unwrap(anonymousApi.POST("/api/v1/sign-in/join", { body }));
    keepToken(signedIn.token);
    offerPasskey(signedIn.id);
    endArrival();
  }

  return (
    <Doorway title="Join Toyon">
      <p>
        <strong>{invitation.by.name}</strong> invites you to {location.host} as {aRole(invitation.role)}.{" "}
        {ROLES[invitation.role].may}
      </p>
      {isSignedIn && (
        <Callout tone="warn" title="This browser is already signed in">
          <p>Joining uses the invitation up, signs you in as a new person and drops your unsaved edits here.</p>
          <button type="button" className="button" onClick={endArrival}>
            Stay as I am
          </button>
        </Callout>
      )}
      <form
        className="join-form"
        onSubmit={(event) => {
          event.preventDefault();
          void run(join);
        }}
      >
        <label>
          Your name
          <input className="field" autoComplete="name" value={name} onChange={(event) => setName(event.target.value)} />
        </label>
        <label>
          Email (optional)
          <input
            className="field"
            type="email"
            autoComplete="email"
            value={email}
            onChange={(event) => setEmail(event.target.value)}
          />
        </label>
        <p className="hint">Both go into the commits that you land. There is no password.</p>
        <Problem error={error} />
        <button className="button primary" disabled={pending || !name.trim()}>
          {pending && <Spinner />}
          {isSignedIn ? "Join as a new person" : "Join"}
        </button>
      </form>
    </Doorway>
  );
}
