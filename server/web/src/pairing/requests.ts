// The side of a pairing that is signed in.

import { api, unwrap } from "../api/client.ts";
import type { components } from "../api/schema.d.ts";

export type Pairing = components["schemas"]["Pairing"];
export type Newcomer = components["schemas"]["Newcomer"];

const PATH = "/api/v1/pairings/{id}";

export const startPairing = () => unwrap(api.POST("/api/v1/pairings"));

export const fetchPairing = (id: string) => unwrap(api.GET(PATH, { params: { path: { id } } }));

export const confirmPairing = (id: string, { words }: Newcomer) =>
  unwrap(api.POST(PATH, { params: { path: { id } }, body: { words } }));

export const refusePairing = (id: string) => unwrap(api.DELETE(PATH, { params: { path: { id } } }));
