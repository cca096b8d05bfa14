import { api, inChat, unwrap } from "../api/client.ts";
import type { Land, LandingDraft } from "../api/types.ts";

const PATH = "/api/v1/chats/{id}/land";

/** A sheet that is closed and opened at once must find what was typed in it. */
let saving: Promise<unknown> = Promise.resolve();

export const fetchPlan = (id: string) => saving.then(() => unwrap(api.GET(PATH, inChat(id))));

export function saveDraft(id: string, body: LandingDraft) {
  const saved = saving.then(() => unwrap(api.PUT(`${PATH}/draft`, { ...inChat(id), body })));
  saving = saved.catch(() => {});
  return saved;
}

export const land = (id: string, body: Land) => unwrap(api.POST(PATH, { ...inChat(id), body }));

export const withdraw = (id: string) => unwrap(api.DELETE(PATH, inChat(id)));

export const runCheck = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/check", inChat(id)));

export const syncWithTrunk = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/sync", inChat(id)));

export const fetchQueue = (id: string) => unwrap(api.GET("/api/v1/projects/{id}/queue", { params: { path: { id } } }));

export const approve = (id: string, checkpoint: string) =>
  unwrap(api.POST("/api/v1/chats/{id}/approvals", { ...inChat(id), body: { checkpoint } }));
