import { api, inChat, unwrap } from "../api/client.ts";
import { remembered } from "../api/offline.ts";
import type { CardAnswer, Mode, Page } from "../api/types.ts";
import { fetchDiff, totalsOf } from "../changes/requests.ts";

/** With no bounds, the latest. */
export const fetchPage = (
  id: string,
  query: { before?: number; after?: number } = {},
  signal?: AbortSignal,
): Promise<Page> => unwrap(api.GET("/api/v1/chats/{id}/page", { params: { path: { id }, query }, signal }));

export const answerCard = (id: string, body: CardAnswer) =>
  unwrap(api.POST("/api/v1/chats/{id}/answers", { ...inChat(id), body }));

/** Offline, the one that this browser saw last. */
export const fetchLatestPage = (id: string) => remembered(`page ${id}`, () => fetchPage(id));

export const rewindTo = (id: string, turn: number) =>
  unwrap(api.POST("/api/v1/chats/{id}/rewind", { ...inChat(id), body: { turn } }));

export const undoRewind = (id: string, rewind: number) =>
  unwrap(api.POST("/api/v1/chats/{id}/undo-rewind", { ...inChat(id), body: { rewind } }));

export const approvePlan = (id: string, body: { plan: number; mode: Mode; text: string | undefined }) =>
  unwrap(api.POST("/api/v1/chats/{id}/plan", { ...inChat(id), body }));

export const answerProposal = (id: string, proposal: number, accept: number[]) =>
  unwrap(api.POST("/api/v1/chats/{id}/proposal", { ...inChat(id), body: { proposal, accept } }));

export const allowOutbound = (id: string, allow: string[]) =>
  unwrap(api.POST("/api/v1/chats/{id}/outbound", { ...inChat(id), body: { allow } }));

export const forkFrom = (id: string, turn: number) =>
  unwrap(api.POST("/api/v1/chats/{id}/fork", { ...inChat(id), body: { turn } }));

export const fetchTurnChanges = (id: string, turn: number) => fetchDiff(id, { turn, patches: false }).then(totalsOf);
