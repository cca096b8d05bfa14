import { AppWindow, FileDiff, FolderTree, History, MessageSquare, SquareTerminal } from "lucide-react";

export const VIEWS = {
  chat: { label: "Chat", icon: <MessageSquare />, shortcut: undefined },
  preview: { label: "Preview", icon: <AppWindow />, shortcut: "1" },
  changes: { label: "Changes", icon: <FileDiff />, shortcut: "2" },
  files: { label: "Files", icon: <FolderTree />, shortcut: "3" },
  history: { label: "History", icon: <History />, shortcut: "4" },
  terminal: { label: "Terminal", icon: <SquareTerminal />, shortcut: "5" },
};

export type View = keyof typeof VIEWS;

export const isView = (name: string | undefined): name is View => name !== undefined && Object.hasOwn(VIEWS, name);
