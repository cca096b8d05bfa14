import { Route, Switch, useLocation } from "wouter";
import { useListCommands } from "../chat-list/useListCommands.tsx";
import { useOpenChatId, useRows } from "../chat-list/useRows.ts";
import { CHAT_ROUTE } from "../chat/paths.ts";
import { Palette } from "../commands/Palette.tsx";
import { ShortcutSheet } from "../commands/ShortcutSheet.tsx";
import { OfferedServers } from "../servers/OfferedServers.tsx";
import { Boundary } from "../ui/Boundary.tsx";
import { Confirmation } from "../ui/confirm.tsx";
import { lazily } from "../ui/lazy.ts";
import { ScreenHeader } from "../ui/ScreenHeader.tsx";
import { Toasts } from "../ui/toast.tsx";
import { Unavailable } from "../ui/Unavailable.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { ConnectionHint } from "./ConnectionHint.tsx";
import { ADMIN, useShellCommands } from "./destinations.tsx";
import { PhoneHome } from "./PhoneHome.tsx";
import { Sidebar } from "./Sidebar.tsx";
import { useBackground } from "./useBackground.ts";
import "./shell.css";

const AdminScreen = lazily("AdminScreen", () => import("../admin/AdminScreen.tsx"));
const ChatScreen = lazily("ChatScreen", () => import("../chat/ChatScreen.tsx"));
const CompareScreen = lazily("CompareScreen", () => import("../compare/CompareScreen.tsx"));
const NewChatScreen = lazily("NewChatScreen", () => import("../new-chat/NewChatScreen.tsx"));
const ProjectsScreen = lazily("ProjectsScreen", () => import("../projects/ProjectsScreen.tsx"));
const SettingsScreen = lazily("SettingsScreen", () => import("../settings/SettingsScreen.tsx"));
const TriggersScreen = lazily("TriggersScreen", () => import("../triggers/TriggersScreen.tsx"));

export function Shell() {
  const isPhone = useIsPhone();
  const rows = useRows();
  const [path] = useLocation();
  const screen = useOpenChatId() ?? (path.startsWith(ADMIN.href) ? ADMIN.href : path);
  useBackground();
  useListCommands(rows);
  useShellCommands();
  return (
    <>
      <ConnectionHint />
      <div className="shell">
        <ShortcutSheet />
        <Palette />
        {!isPhone && <Sidebar rows={rows} />}
        <main className="screen">
          <Boundary key={screen}>
            <Switch>
              <Route path="/">
                {isPhone ? <PhoneHome rows={rows} firstChat={<NewChatScreen />} /> : <NewChatScreen />}
              </Route>
              <Route path="/new">
                {isPhone && <ScreenHeader title="New chat" />}
                <NewChatScreen />
              </Route>
              <Route path="/compare/:group" component={CompareScreen} />
              <Route path="/projects" component={ProjectsScreen} />
              <Route path="/triggers" component={TriggersScreen} />
              <Route path="/settings" component={SettingsScreen} />
              <Route path="/admin/:tab?">{({ tab }) => <AdminScreen tab={tab} />}</Route>
              <Route path={CHAT_ROUTE}>{({ id, view }) => <ChatScreen id={id} view={view} />}</Route>
              <Route>
                <Unavailable title="There is no such page" />
              </Route>
            </Switch>
          </Boundary>
        </main>
      </div>
      <OfferedServers />
      <Confirmation />
      <Toasts />
    </>
  );
}
