import { remembered } from "../api/offline.ts";
import type { ChatDetail } from "../api/types.ts";
import { fetchChat } from "./requests.ts";

/** Without its ticket, which is a secret, and soon stale. */
export const fetchDetail = (id: string): Promise<ChatDetail> =>
  remembered(`chat ${id}`, async () => ({ ...(await fetchChat(id)), preview_url: null }));
