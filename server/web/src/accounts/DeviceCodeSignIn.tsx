import { ExternalLink } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import type { Provider } from "../api/types.ts";
import { CopyButton } from "../markdown/CopyButton.tsx";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { accountIn, useAccountRequests, useProviders } from "./providers.ts";

/** The server waits for the code to be entered, so the sign-in outlasts this page. */
export function DeviceCodeSignIn({ provider, onDone }: { provider: Provider; onDone: () => void }) {
  const { device_code: code } = provider;
  const isWaiting = Boolean(code && !code.error);
  const requests = useAccountRequests(provider);
  const { error } = useProviders(isWaiting);

  // A code that was shown and is gone was either entered, or lost with the server's memory.
  const [wasShown, setShown] = useState(false);
  if (isWaiting && !wasShown) setShown(true);
  const isGone = wasShown && !code;
  const isEntered = isGone && Boolean(accountIn(provider, "plan"));
  const finish = useEffectEvent(() => {
    void requests.refresh();
    onDone();
  });
  useEffect(() => {
    if (isEntered) finish();
  }, [isEntered]);
  const failure = code?.error ?? (isGone && !isEntered && "The server restarted before the code was entered.");

  if (!code || code.error) {
    return (
      <div className="device-code">
        {failure && <Problem error={new Error(failure)} />}
        <ActionButton primary action={requests.startDeviceCode}>
          {failure ? "Get a new code" : "Get a code"}
        </ActionButton>
        <p className="hint">You enter it on {provider.name}’s site, from any device. Agents never see the login.</p>
      </div>
    );
  }
  return (
    <div className="device-code">
      <div className="device-code-row">
        <div className="device-code-text">
          <code>{code.code}</code>
          <CopyButton label="Copy the code" text={code.code} />
        </div>
        <a className="button primary" href={code.url} target="_blank" rel="noreferrer">
          Enter it at {provider.name} <ExternalLink />
        </a>
      </div>
      <output className="hint">
        <Spinner /> Waiting for you. A code lasts 15 minutes.
      </output>
      <Problem error={error} />
    </div>
  );
}
