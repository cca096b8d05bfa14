import type { View } from "./views.tsx";

export type Query = Record<string, string | number | undefined>;

export function chatPath(id: string, view: View = "chat", query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  const search = new URLSearchParams(pairs).toString();
  return `/chats/${id}${view === "chat" ? "" : `/${view}`}${search && `?${search}`}`;
}

export const CHAT_ROUTE = "/chats/:id/:view?";
