import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { AccountSettings } from "../accounts/AccountSettings.tsx";
import { api, unwrap } from "../api/client.ts";
import { useMe } from "../auth/me.ts";
import { signOut } from "../auth/signOut.ts";
import { CredentialSettings } from "../credentials/CredentialSettings.tsx";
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
import "./settings.css";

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
          <SettingGroup title="Appearance">
            <Setting name="Theme">
              <Segmented label="Theme" options={THEMES} value={useStore(theme)} onChange={theme.set} />
            </Setting>
          </SettingGroup>
          <Servers />
          <SettingGroup title="You">
            <AnotherDevice />
            <Setting name={me.name} text={`Signed in as ${me.role === "admin" ? "an" : "a"} ${me.role}.`}>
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

function AnotherDevice() {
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
      {link && (
        <input
          className="field"
          aria-label="Sign-in link"
          readOnly
          value={link}
          onFocus={(event) => event.target.select()}
        />
      )}
    </Setting>
  );
}
