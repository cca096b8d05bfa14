import { useEffect } from "react";
import useSWR, { type SWRConfiguration } from "swr";
import { api, inChat, unwrap } from "../api/client.ts";
import type { Chat, ChatUsage } from "../api/types.ts";
import { token } from "../auth/token.ts";

const WORKING_POLL_MS = 5000;

const useUsage = (id: string, options: SWRConfiguration) =>
  useSWR<ChatUsage, Error>(`usage ${id}`, () => unwrap(api.GET("/api/v1/chats/{id}/usage", inChat(id))), options);

/** The version that was last fetched, by chat. */
const fetched = new Map<string, number | string>();
// Each sign-in starts with an empty cache.
token.subscribe(() => fetched.clear());

/** Fetches again when `version` changes: once, however many ask. The previous answer stays meanwhile. */
export function useChatUsage(chatId: string, version: number | string): ChatUsage | undefined {
  const { data, mutate } = useUsage(chatId, { revalidateOnMount: false });
  useEffect(() => {
    if (fetched.get(chatId) === version) return;
    fetched.set(chatId, version);
    void mutate();
  }, [chatId, version, mutate]);
  return data;
}

/** The same figures, fetched at once and then kept up with a running turn. */
export function useLiveUsage({ id, state, turns }: Chat) {
  const refreshInterval = state === "working" ? WORKING_POLL_MS : 0;
  const { data, error, mutate } = useUsage(id, { revalidateOnMount: false, refreshInterval });
  useEffect(() => void mutate(), [state, turns, mutate]);
  return { data, error, refresh: mutate };
}
