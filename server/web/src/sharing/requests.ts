import { api, inChat, unwrap } from "../api/client.ts";

const LINKS = "/api/v1/chats/{id}/preview-links";

export const shareChat = (id: string, body: { private?: boolean; invited?: string[] }) =>
  unwrap(api.PATCH("/api/v1/chats/{id}/sharing", { ...inChat(id), body }));

export const offerChat = (id: string, to: string) =>
  unwrap(api.PUT("/api/v1/chats/{id}/offer", { ...inChat(id), body: { to } }));

export const endOffer = (id: string) => unwrap(api.DELETE("/api/v1/chats/{id}/offer", inChat(id)));

export const takeOver = (id: string) => unwrap(api.POST("/api/v1/chats/{id}/take-over", inChat(id)));

export const fetchLinks = (id: string) => unwrap(api.GET(LINKS, inChat(id)));

export const makeLink = (id: string, seconds: number) => unwrap(api.POST(LINKS, { ...inChat(id), body: { seconds } }));

export const revokeLink = (id: string, link: string) =>
  unwrap(api.DELETE(`${LINKS}/{link}`, { params: { path: { id, link } } }));
