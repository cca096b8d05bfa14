import { mutate } from "swr";
import { api, inChat, unwrap } from "../api/client.ts";
import { forget, recall, remember } from "../api/offline.ts";
import type { Chat } from "../api/types.ts";
import { followWithHint } from "../shell/connection.ts";
import { createStore, useStore } from "../ui/store.ts";

const GATHER_MS = 16;
const SAVE_AFTER_MS = 500;

interface List {
  /** The most recently active first. */
  chats: Chat[];
  /** False for the copy that this browser kept, which stands in until the server answers. */
  live: boolean;
}

export const chatList = createStore<List | undefined>(undefined);

export const useChats = () => useStore(chatList)?.chats;

/** Clears this browser's copies of the chats that this person can no longer see. */
async function forgetAllBut(seen: Chat[]) {
  const ids = new Set(seen.map(({ id }) => id));
  const before = chatList.get()?.chats ?? (await recall<Chat[]>("chats")) ?? [];
  const lost = before.filter(({ id }) => !ids.has(id));
  if (lost.length === 0) return;
  await Promise.all([
    remember("chats", seen),
    ...lost.flatMap(({ id }) => [forget(`chat ${id}`), forget(`page ${id}`)]),
  ]);
  // They may have left a project.
  await mutate("projects");
}

/** Keeps `chatList` up to date until the returned function is called. */
export function followChats(onOpen: () => void): () => void {
  const known = new Map<string, Chat>();
  let isStopped = false;
  let isWhole = false;
  let gathering: ReturnType<typeof setTimeout> | undefined;
  let saving: ReturnType<typeof setTimeout> | undefined;

  function save() {
    saving = undefined;
    void remember("chats", chatList.get()?.chats);
  }

  function publish() {
    gathering = undefined;
    chatList.set({ chats: [...known.values()].sort((a, b) => b.updated_at - a.updated_at), live: true });
    saving ??= setTimeout(save, SAVE_AFTER_MS);
  }

  void recall<Chat[]>("chats").then((chats) => {
    if (chats && !isStopped && !chatList.get()) chatList.set({ chats, live: false });
  });
  const stop = followWithHint<Chat[]>({
    path: () => "/api/v1/chat-updates",
    lastsWhileHidden: true,
    onOpen() {
      isWhole = true;
      onOpen();
    },
    onMessage(changed) {
      // Each connection starts with the whole list.
      if (isWhole) {
        known.clear();
        void forgetAllBut(changed);
      }
      isWhole = false;
      for (const chat of changed) known.set(chat.id, chat);
      gathering ??= setTimeout(publish, GATHER_MS);
    },
  });
  return () => {
    isStopped = true;
    stop();
    clearTimeout(gathering);
    clearTimeout(saving);
    chatList.set(undefined);
  };
}

/** Shows at once. If the request is lost, the chat is unread again in the next list from the server. */
export function markRead(id: string, seq: number) {
  const list = chatList.get();
  if (list)
    chatList.set({ ...list, chats: list.chats.map((chat) => (chat.id === id ? { ...chat, unread: false } : chat)) });
  void unwrap(api.PUT("/api/v1/chats/{id}/read", { ...inChat(id), body: { seq } })).catch(() => {});
}
