import useSWR, { mutate } from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Trigger, TriggerSettings } from "../api/types.ts";

const KEY = "triggers";
const ONE = "/api/v1/triggers/{id}";
/** They also run by themselves. */
const POLL_MS = 30_000;

const named = (id: string) => ({ params: { path: { id } } });

/** A run that fails changes the list too. */
const refreshing = <T>(request: Promise<T>) => request.finally(() => mutate(KEY));

export const useTriggers = () =>
  useSWR<Trigger[], Error>(KEY, () => unwrap(api.GET("/api/v1/triggers")), { refreshInterval: POLL_MS });

export const addTrigger = (settings: TriggerSettings, user: string) =>
  refreshing(unwrap(api.POST("/api/v1/triggers", { body: { settings, user } })));

export const changeTrigger = (id: string, body: TriggerSettings) =>
  refreshing(unwrap(api.PUT(ONE, { ...named(id), body })));

export const removeTrigger = (id: string) => refreshing(unwrap(api.DELETE(ONE, named(id))));

export const runTrigger = (id: string) => refreshing(unwrap(api.POST(`${ONE}/run`, named(id))));
