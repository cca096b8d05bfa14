import useSWR, { mutate } from "swr";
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

/** Accounts also decide which agents can be used. */
export const refreshAccounts = () => Promise.all([mutate("providers"), mutate("agents")]);

/** With `shared` and no key, it shares the caller's own. */
export async function addAccount(id: string, body: { key?: string; shared?: boolean; base_url?: string }) {
  await unwrap(api.POST("/api/v1/providers/{id}/accounts", { params: { path: { id } }, body }));
  await refreshAccounts();
}

export async function removeAccount(id: string, slot: Slot) {
  await unwrap(api.DELETE("/api/v1/providers/{id}/accounts/{slot}", { params: { path: { id, slot } } }));
  await refreshAccounts();
}

export async function startDeviceCode(id: string) {
  await unwrap(api.POST("/api/v1/providers/{id}/device-code", { params: { path: { id } } }));
  await mutate("providers");
}
