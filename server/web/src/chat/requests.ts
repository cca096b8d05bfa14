import { api, inChat, unwrap } from "../api/client.ts";
import type { ChatDetail, NewMessage } from "../api/types.ts";

export const fetchChat = (id: string): Promise<ChatDetail> => unwrap(api.GET("/api/v1/chats/{id}", inChat(id)));

export const sendMessage = (id: string, body: NewMessage, signal?: AbortSignal) =>
  unwrap(api.POST("/api/v1/chats/{id}/messages", { ...inChat(id), body, signal }));

export const stopChat = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/stop", inChat(id)));

export const archiveChat = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/archive", inChat(id)));

export const restoreChat = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/restore", inChat(id)));
