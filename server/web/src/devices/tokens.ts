import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { components } from "../api/schema.d.ts";

/** A device's sign-in or, if it has a scope, an API token. */
export type Token = components["schemas"]["Token"];

export const useOwnTokens = () => useSWR<Token[], Error>("tokens", () => unwrap(api.GET("/api/v1/tokens")));

/** This device, and then the latest used. */
export const byUse = (a: Token, b: Token) =>
  Number(b.current) - Number(a.current) || (b.used_at ?? b.created_at) - (a.used_at ?? a.created_at);
