import { api, inChat, unwrap } from "../api/client.ts";
import { fetchFile } from "../files/requests.ts";

/** An address that signs its holder in to the preview. It lasts minutes, so get a new one for each use. */
export async function fetchTicket(chat: string, route: string): Promise<string> {
  const params = { path: { id: chat }, query: { framed: true } };
  const { preview_url } = await unwrap(api.GET("/api/v1/chats/{id}", { params }));
  if (!preview_url) throw new Error("This chat no longer has a page.");
  return `${preview_url}&to=${encodeURIComponent(route)}`;
}

export async function openInNewTab(chat: string, route: string) {
  // Opened before the request, while the browser still counts it as the person's doing.
  const tab = window.open();
  if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups for Toyon, then try again.");
  // The page is hostile, and must not be able to reach this window.
  tab.opener = null;
  try {
    tab.location.href = await fetchTicket(chat, route);
  } catch (error) {
    tab.close();
    throw error;
  }
}

export const wakeChat = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/wake", inChat(id)));

export const restartServers = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/restart", inChat(id)));

export const readText = async (id: string, path: string) => (await fetchFile(id, path))?.text ?? "";
