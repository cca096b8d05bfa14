import { TokenRow } from "../devices/TokenRow.tsx";
import { useOwnTokens } from "../devices/tokens.ts";
import { Setting, SettingGroup } from "../settings/Setting.tsx";
import { SecretDialog } from "../ui/SecretDialog.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { NewTokenDialog } from "./NewTokenDialog.tsx";

export function ApiTokenSettings() {
  // The devices, which come in the same list, say if it is loading or has failed.
  const { data: tokens, mutate } = useOwnTokens();
  const { content: isMaking, open, close } = useOverlay<true>();
  const made = useOverlay<string>();

  function show(token: string) {
    made.open(token);
    void mutate();
  }

  return (
    <SettingGroup title="API tokens">
      {tokens?.map((token) => token.scope && <TokenRow key={token.id} token={token} onRevoked={mutate} />)}
      <Setting name="New token" text="For a script or CI, which then acts as you.">
        <button type="button" className="button" onClick={() => open(true)}>
          Make a token
        </button>
      </Setting>
      {isMaking && <NewTokenDialog onMade={show} onClose={close} />}
      {made.content && (
        <SecretDialog title="Your new token" label="Copy the token" secret={made.content} onClose={made.close}>
          <p>
            Give it to the command line as <code>TOYON_TOKEN</code>, or to the API as a bearer token.
          </p>
        </SecretDialog>
      )}
    </SettingGroup>
  );
}
