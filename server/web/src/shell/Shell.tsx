import { Route, Switch } from "wouter";
import { ChatList } from "../chat-list/ChatList.tsx";
import { useChats } from "../chat-list/useChats.ts";
import { ChatScreen } from "../chat/ChatScreen.tsx";
import { isView } from "../chat/views.tsx";
import { NewChatScreen } from "../new-chat/NewChatScreen.tsx";
import { ProjectsScreen } from "../projects/ProjectsScreen.tsx";
import { Confirmation } from "../ui/confirm.tsx";
import { Toasts } from "../ui/toast.tsx";
import { Unavailable } from "../ui/Unavailable.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { ConnectionHint } from "./ConnectionHint.tsx";
import { PhoneHome } from "./PhoneHome.tsx";
import { Sidebar } from "./Sidebar.tsx";
import "./shell.css";

export function Shell() {
  const isPhone = useIsPhone();
  const chats = useChats();
  const list = <ChatList chats={chats} />;
  const newChat = <NewChatScreen latestProject={chats?.[0]?.project} />;
  return (
    <div className="shell">
      {!isPhone && <Sidebar>{list}</Sidebar>}
      <main className="screen">
        <Switch>
          <Route path="/">{isPhone ? <PhoneHome newChat={newChat} list={list} /> : newChat}</Route>
          <Route path="/projects">
            <ProjectsScreen />
          </Route>
          <Route path="/chats/:id/:view?">
            {({ id, view }) => (
              <ChatScreen
                key={id}
                id={id}
                view={isView(view) ? view : "chat"}
                listed={chats?.find((chat) => chat.id === id)}
              />
            )}
          </Route>
          <Route>
            <Unavailable title="There is no such page" />
          </Route>
        </Switch>
      </main>
      <ConnectionHint />
      <Confirmation />
      <Toasts />
    </div>
  );
}
