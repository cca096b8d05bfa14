import { type ReactNode, useId, useState } from "react";
import type { Provider, Slot } from "../api/types.ts";
import { Problem } from "../ui/Problem.tsx";
import { SecretField, UNREMEMBERED } from "../ui/SecretField.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";
import { WithCode } from "../ui/WithCode.tsx";
import { accountIn, planName, useAccountRequests } from "./providers.ts";

interface Props {
  provider: Provider;
  /** What the key is for, if that is settled. `plan` asks for a plan's token. */
  slot: Slot | undefined;
  takesPlan: boolean;
  administers: boolean;
  /** A button. With one, the buttons get a row of their own. */
  cancel: ReactNode;
  onDone: () => void;
}

export function KeyForm({ provider, slot, takesPlan, administers, cancel, onDone }: Props) {
  const [key, setKey] = useState("");
  const [shared, setShared] = useState(slot === "shared");
  // A new key for a proxy must not go to the provider instead.
  const [typedUrl, setUrl] = useState<string>();
  const url = typedUrl ?? (slot === "plan" ? "" : (accountIn(provider, shared ? "shared" : "key")?.base_url ?? ""));
  const { run, pending, error } = useAction();
  const requests = useAccountRequests(provider);
  const hint = useId();
  const label = slot === "plan" ? `${planName(provider)} token` : `${provider.name} API key`;

  async function save() {
    await requests.add({ key, shared, base_url: url.trim() || undefined });
    setKey("");
    onDone();
  }

  const submit = (
    <button className="button primary" disabled={pending || !key.trim()}>
      {pending && <Spinner />}
      Sign in
    </button>
  );
  return (
    <form
      className="key-form"
      onSubmit={(event) => {
        event.preventDefault();
        void run(save);
      }}
    >
      <div className="inline-form">
        <SecretField
          aria-label={label}
          aria-describedby={hint}
          placeholder={label}
          value={key}
          onChange={(event) => setKey(event.target.value)}
          data-autofocus
        />
        {!cancel && submit}
      </div>
      <p className="hint" id={hint}>
        <WithCode text={advice(provider, slot === "plan", takesPlan)} />
      </p>
      {administers && (
        <>
          <label>
            Base URL
            <input
              {...UNREMEMBERED}
              className="field"
              inputMode="url"
              placeholder="Optional: a proxy or compatible service"
              value={url}
              onChange={(event) => setUrl(event.target.value)}
            />
          </label>
          {!slot && (
            <label className="tick">
              <input type="checkbox" checked={shared} onChange={(event) => setShared(event.target.checked)} />
              Share with everyone on this server
            </label>
          )}
        </>
      )}
      <Problem error={error} />
      {cancel && (
        <div className="button-row">
          {cancel}
          {submit}
        </div>
      )}
    </form>
  );
}

function advice(provider: Provider, isToken: boolean, takesPlan: boolean) {
  if (isToken) return "Run `claude setup-token` on a computer that has Claude Code, and paste what it prints.";
  if (provider.key_in_container) {
    return "This key has to go into the container, where the agent, or an admin who drives your chat, can read it. Its use is not counted, and budgets do not hold.";
  }
  const safety = "The server keeps it encrypted, out of agents’ reach.";
  return takesPlan && accountIn(provider, "plan")
    ? `${safety} Your ${planName(provider)} is used before it, until you remove that in Settings.`
    : safety;
}
