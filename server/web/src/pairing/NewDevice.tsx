import { useEffect, useState } from "react";
import { anonymousApi, unwrap } from "../api/client.ts";
import { DeadEnd, Doorway } from "../auth/Doorway.tsx";
import { endArrival, enter } from "../auth/link.ts";
import { offerPasskey } from "../passkeys/webauthn.ts";
import { Loading } from "../ui/Placeholder.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useOnce } from "../ui/useOnce.ts";
import { waitForConfirmation } from "./wait.ts";
import { Words } from "./Words.tsx";

/** What the device that scanned the code shows. */
export function NewDevice({ code }: { code: string }) {
  const { data: claim, error } = useOnce(() =>
    unwrap(anonymousApi.POST("/api/v1/sign-in/pairing", { body: { code } })),
  );
  const [refusal, setRefusal] = useState<Error>();

  useEffect(() => {
    if (!claim) return;
    const waiting = new AbortController();
    waitForConfirmation(claim.attempt, waiting.signal).then((signedIn) => {
      if (!signedIn) return;
      if (enter(signedIn)) offerPasskey(signedIn.id);
      endArrival();
    }, setRefusal);
    return () => waiting.abort();
  }, [claim]);

  const failure = error ?? refusal;
  if (failure) return <DeadEnd title="This device was not paired" error={failure} />;
  if (!claim) return <Loading />;
  return (
    <Doorway title="Pair this device">
      <p>Check that your other device shows the same words, and confirm there.</p>
      <Words words={claim.words} />
      <p className="pairing-wait">
        <Spinner /> Waiting for you to confirm
      </p>
      <button type="button" className="button quiet" onClick={endArrival}>
        Cancel
      </button>
    </Doorway>
  );
}
