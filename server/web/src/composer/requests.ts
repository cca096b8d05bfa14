import { api, inChat, unwrap } from "../api/client.ts";
import type { Mode } from "../api/types.ts";

const inQueue = (id: string, message: string) => ({ params: { path: { id, message } } });

export const runShell = (id: string, body: { id: string; command: string }, signal: AbortSignal) =>
  unwrap(api.POST("/api/v1/chats/{id}/shell", { ...inChat(id), body, signal }));

export const setMode = (id: string, mode: Mode) =>
  unwrap(api.PUT("/api/v1/chats/{id}/mode", { ...inChat(id), body: { mode } }));

export const resumeChat = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/resume", inChat(id)));

export const moveQueued = (id: string, message: string, before: string | undefined) =>
  unwrap(api.PUT("/api/v1/chats/{id}/queue/{message}", { ...inQueue(id, message), body: { before } }));

export const withdrawQueued = (id: string, message: string) =>
  unwrap(api.DELETE("/api/v1/chats/{id}/queue/{message}", inQueue(id, message)));
