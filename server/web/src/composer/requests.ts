import { api, inChat, unwrap } from "../api/client.ts";

const inQueue = (id: string, message: string) => ({ params: { path: { id, message } } });

export const runShell = (id: string, command: string, signal: AbortSignal) =>
  unwrap(api.POST("/api/v1/chats/{id}/shell", { ...inChat(id), body: { command }, signal }));

export const moveQueued = (id: string, message: string, before: string | undefined) =>
  unwrap(api.PUT("/api/v1/chats/{id}/queue/{message}", { ...inQueue(id, message), body: { before } }));

export const withdrawQueued = (id: string, message: string) =>
  unwrap(api.DELETE("/api/v1/chats/{id}/queue/{message}", inQueue(id, message)));
