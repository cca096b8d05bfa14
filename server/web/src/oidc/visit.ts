// A visit to the OpenID Connect provider. The tab keeps a secret while it is away, so that only it can finish.

import useSWR from "swr";
import { anonymousApi, unwrap } from "../api/client.ts";

const KEY = "toyon.visit";

interface Visit {
  provider: string;
  purpose: "sign in" | "connect";
  attempt: string;
  returnTo: string;
}

/** The provider's name, if this server has one. */
export const useProvider = () =>
  useSWR("sign-in ways", () => unwrap(anonymousApi.GET("/api/v1/sign-in"))).data?.provider;

export async function visitProvider(reason: Pick<Visit, "provider" | "purpose">) {
  const { url, attempt } = await unwrap(anonymousApi.POST("/api/v1/sign-in/oidc-visits"));
  const visit: Visit = { ...reason, attempt, returnTo: location.href };
  sessionStorage.setItem(KEY, JSON.stringify(visit));
  location.assign(url);
}

/** The visit that this tab began, once. */
export function takeVisit() {
  const kept = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  return kept ? (JSON.parse(kept) as Visit) : undefined;
}
