import { api, inChat, unwrap } from "../api/client.ts";
import type { Feedback } from "../api/types.ts";

const PATH = "/api/v1/chats/{id}/pull";

export const fetchPull = (id: string) => unwrap(api.GET(PATH, inChat(id)));

export const mergePull = (id: string, whenReady: boolean) =>
  unwrap(api.POST(`${PATH}/merge`, { ...inChat(id), body: { when_ready: whenReady } }));

export const cancelAutoMerge = (id: string) => unwrap(api.DELETE(`${PATH}/merge`, inChat(id)));

export const sendFeedback = (id: string, body: Feedback) =>
  unwrap(api.POST(`${PATH}/feedback`, { ...inChat(id), body }));
