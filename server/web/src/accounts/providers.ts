import useSWR, { useSWRConfig } from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Provider, Slot } from "../api/types.ts";

const POLL_MS = 1000;
const PLAN_NAMES: Record<string, string> = { anthropic: "Claude plan", openai: "ChatGPT plan" };

export const planName = ({ id, name }: Provider) => PLAN_NAMES[id] ?? `${name} plan`;

export const accountIn = ({ accounts }: Provider, slot: Slot) => accounts.find((each) => each.slot === slot);

export const useProviders = (polls = false) =>
  useSWR<Provider[], Error>("providers", () => unwrap(api.GET("/api/v1/providers")), {
    refreshInterval: polls ? POLL_MS : 0,
    dedupingInterval: POLL_MS / 2,
  });

export function useAccountRequests({ id }: Provider) {
  const { mutate } = useSWRConfig();
  // Accounts also decide which agents can be used.
  const refresh = () => Promise.all([mutate("providers"), mutate("agents")]);
  const params = { path: { id } };
  return {
    refresh,
    /** With `shared` and no key, it shares the caller's own. */
    add: (body: { key?: string; shared?: boolean; base_url?: string }) =>
      unwrap(api.POST("/api/v1/providers/{id}/accounts", { params, body })).then(refresh),
    remove: (slot: Slot) =>
      unwrap(api.DELETE("/api/v1/providers/{id}/accounts/{slot}", { params: { path: { id, slot } } })).then(refresh),
    startDeviceCode: () => unwrap(api.POST("/api/v1/providers/{id}/device-code", { params })).then(refresh),
  };
}
