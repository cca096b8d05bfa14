import { Trash2 } from "lucide-react";
import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { components } from "../api/schema.d.ts";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import { ActionButton } from "../ui/ActionButton.tsx";
import { confirm } from "../ui/confirm.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { timeAgo } from "../ui/text.ts";
import { attempt } from "../ui/toast.tsx";
import { addPasskey, canUsePasskeys } from "./webauthn.ts";

type Passkey = components["schemas"]["Passkey"];

const describe = ({ host, created_at, used_at }: Passkey) =>
  [
    `Added ${timeAgo(created_at)}`,
    used_at ? `used ${timeAgo(used_at)}` : "never used",
    host !== location.hostname && `works only at ${host}`,
  ]
    .filter(Boolean)
    .join(" · ");

export function PasskeySettings() {
  const {
    data: passkeys,
    error,
    mutate,
  } = useSWR<Passkey[], Error>("passkeys", () => unwrap(api.GET("/api/v1/passkeys")));

  async function remove({ id, name }: Passkey) {
    const title = `Remove the passkey made on ${name}?`;
    const text = "It can no longer sign in. Devices that it has signed in stay so.";
    if (!(await confirm({ title, text, action: "Remove", danger: true }))) return;
    await unwrap(api.DELETE("/api/v1/passkeys/{id}", { params: { path: { id } } }));
    await mutate();
  }

  return (
    <SettingGroup title="Passkeys">
      <SettingProblem error={error} isLoading={!passkeys} />
      {passkeys?.map((passkey) => (
        <Setting key={passkey.id} name={passkey.name} text={describe(passkey)}>
          <IconButton
            label={`Remove the passkey made on ${passkey.name}`}
            icon={<Trash2 />}
            onClick={() => attempt(() => remove(passkey))}
          />
        </Setting>
      ))}
      <Setting
        name="New passkey"
        text={
          canUsePasskeys
            ? "Sign in with your fingerprint, face or screen lock."
            : "Passkeys need a recent browser, and HTTPS or localhost with a host name."
        }
      >
        {canUsePasskeys && <ActionButton action={() => addPasskey().then(() => mutate())}>Add a passkey</ActionButton>}
      </Setting>
    </SettingGroup>
  );
}
