import { useState } from "react";
import { api, unwrap } from "../api/client.ts";
import { PairDialog } from "../pairing/PairDialog.tsx";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Copyable } from "../ui/Copyable.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { TokenRow } from "./TokenRow.tsx";
import { byUse, useOwnTokens } from "./tokens.ts";

export function DeviceSettings() {
  const { data: tokens, error, mutate } = useOwnTokens();
  const { content: isPairing, open, close } = useOverlay<true>();
  const devices = tokens?.filter(({ scope }) => !scope).sort(byUse);
  return (
    <SettingGroup title="Devices">
      <Setting name="Your phone" text="Scan a code with it, and check three words.">
        <button type="button" className="button primary" onClick={() => open(true)}>
          Pair a phone
        </button>
        {isPairing && <PairDialog onPaired={() => void mutate()} onClose={close} />}
      </Setting>
      <SignInLink />
      <SettingProblem error={error} isLoading={!devices} />
      {devices?.map((device) => (
        <TokenRow key={device.id} token={device} onRevoked={mutate} />
      ))}
    </SettingGroup>
  );
}

function SignInLink() {
  const [link, setLink] = useState<string>();
  async function makeLink() {
    const { url } = await unwrap(api.POST("/api/v1/sign-in-links"));
    // The address that this browser uses is the one known to work.
    setLink(`${location.origin}/${new URL(url).hash}`);
  }
  return (
    <Setting
      name="Another device"
      text="A link signs in as you, once, within an hour. In an installed app, paste it in place of a token."
    >
      <ActionButton action={makeLink}>Make a link</ActionButton>
      {link && <Copyable label="Copy the link" text={link} />}
    </Setting>
  );
}
