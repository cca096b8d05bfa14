import { CalendarClock, FolderGit2, FolderPlus, Monitor, Moon, Settings, Shield, SquarePen, Sun } from "lucide-react";
import { useLocation } from "wouter";
import { useMe } from "../auth/me.ts";
import { useChats } from "../chat-list/chats.ts";
import { useOpenChatId } from "../chat-list/useRows.ts";
import { useCommands } from "../commands/useCommands.ts";
import { newChatPath } from "../new-chat/path.ts";
import { canAddProjects } from "../projects/rights.ts";
import { theme } from "../ui/theme.ts";

export const NEW_CHAT = { title: "New chat", icon: <SquarePen />, shortcut: "C" };
const PROJECTS = { title: "Projects", icon: <FolderGit2 />, href: "/projects" };
const TRIGGERS = { title: "Triggers", icon: <CalendarClock />, href: "/triggers" };
const SETTINGS = { title: "Settings", icon: <Settings />, href: "/settings" };
export const ADMIN = { title: "Admin", icon: <Shield />, href: "/admin" };

const PLACES = {
  admin: [PROJECTS, TRIGGERS, ADMIN, SETTINGS],
  member: [PROJECTS, TRIGGERS, SETTINGS],
  viewer: [PROJECTS, SETTINGS],
};

/** The screens, other than chats, that this person can go to. */
export const usePlaces = () => PLACES[useMe().role];

/** In the project of the open chat, if there is one. Undefined for somebody who cannot start chats. */
export function useNewChatPath() {
  const openId = useOpenChatId();
  const project = useChats()?.find(({ id }) => id === openId)?.project;
  return useMe().role === "viewer" ? undefined : newChatPath({ project });
}

export function useShellCommands() {
  const [, navigate] = useLocation();
  const newChat = useNewChatPath();
  const canAdd = canAddProjects(useMe());
  const places = usePlaces();
  useCommands([
    newChat !== undefined && { ...NEW_CHAT, id: "new-chat", run: () => navigate(newChat) },
    canAdd && { id: "new-project", title: "New project", icon: <FolderPlus />, run: () => navigate(PROJECTS.href) },
    ...places.map((place) => ({ ...place, id: place.href, run: () => navigate(place.href) })),
    { id: "theme-light", title: "Use the light theme", icon: <Sun />, run: () => theme.set("light") },
    { id: "theme-dark", title: "Use the dark theme", icon: <Moon />, run: () => theme.set("dark") },
    { id: "theme-system", title: "Use the system’s theme", icon: <Monitor />, run: () => theme.set("system") },
  ]);
}
