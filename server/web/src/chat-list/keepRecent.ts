import { recall } from "../api/offline.ts";
import type { Page } from "../api/types.ts";
import { fetchDetail } from "../chat/detail.ts";
import { fetchLatestPage } from "../transcript/requests.ts";
import { chatList } from "./chats.ts";

const MOST_CHATS = 10;

/** Fetches what the most recent chats have said since they were last kept, so that they can be read offline. */
export async function keepRecentChats() {
  const open = chatList.get()?.chats.filter(({ state }) => state !== "archived") ?? [];
  for (const { id, last_seq: seq } of open.slice(0, MOST_CHATS)) {
    const kept = await recall<Page>(`page ${id}`);
    if (!kept || kept.last_seq < seq) await Promise.all([fetchDetail(id), fetchLatestPage(id)]);
  }
}
