import { Pencil, Trash2 } from "lucide-react";
import { AccountSettings } from "../accounts/AccountSettings.tsx";
import { ApiTokenSettings } from "../api-tokens/ApiTokenSettings.tsx";
import { useMe } from "../auth/me.ts";
import { signOut } from "../auth/signOut.ts";
import { CredentialSettings } from "../credentials/CredentialSettings.tsx";
import { DeviceSettings } from "../devices/DeviceSettings.tsx";
import { ProviderSetting } from "../oidc/ProviderSetting.tsx";
import { PasskeySettings } from "../passkeys/PasskeySettings.tsx";
import { aRole } from "../people/roles.ts";
import type { Server } from "../servers/list.ts";
import { ServerDialog } from "../servers/ServerDialog.tsx";
import { dropServer, isHere, useServers } from "../servers/servers.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { ScreenHeader } from "../ui/ScreenHeader.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { useStore } from "../ui/store.ts";
import { type Theme, theme } from "../ui/theme.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { UsageSettings } from "../usage/UsageSettings.tsx";
import { NotificationSettings } from "./NotificationSettings.tsx";
import { OwnConfiguration } from "./OwnConfiguration.tsx";
import { Setting, SettingGroup } from "./Setting.tsx";

const THEMES: { value: Theme; text: string }[] = [
  { value: "system", text: "System" },
  { value: "light", text: "Light" },
  { value: "dark", text: "Dark" },
];

export function SettingsScreen() {
  const me = useMe();
  return (
    <>
      <ScreenHeader title="Settings" />
      <div className="scroller">
        <div className="page settings">
          {me.role !== "viewer" && (
            <>
              <AccountSettings />
              <CredentialSettings />
              <UsageSettings />
              <OwnConfiguration />
              <NotificationSettings />
            </>
          )}
          <DeviceSettings />
          <PasskeySettings />
          <ApiTokenSettings />
          <SettingGroup title="Appearance">
            <Setting name="Theme">
              <Segmented label="Theme" options={THEMES} value={useStore(theme)} onChange={theme.set} />
            </Setting>
          </SettingGroup>
          <Servers />
          <SettingGroup title="You">
            <ProviderSetting />
            <Setting name={me.name} text={`Signed in as ${aRole(me.role)}.`}>
              <ActionButton action={signOut}>Sign out</ActionButton>
            </Setting>
          </SettingGroup>
        </div>
      </div>
    </>
  );
}

function Servers() {
  const { content: editing, open, close } = useOverlay<{ server?: Server }>();
  return (
    <SettingGroup title="Servers">
      {useServers().map((server) => (
        <Setting key={server.origin} name={server.name} text={isHere(server) ? "This server" : server.origin}>
          {!isHere(server) && (
            <IconButton label={`Remove ${server.name}`} icon={<Trash2 />} onClick={() => dropServer(server)} />
          )}
          <IconButton label={`Rename ${server.name}`} icon={<Pencil />} onClick={() => open({ server })} />
        </Setting>
      ))}
      <Setting name="Another server" text="The list stays in this browser. You sign in to each server separately.">
        <button type="button" className="button" onClick={() => open({})}>
          Add a server
        </button>
        {editing && <ServerDialog server={editing.server} onClose={close} />}
      </Setting>
    </SettingGroup>
  );
}
