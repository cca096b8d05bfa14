import { api, unwrap } from "../api/client.ts";
import type { Agent, NewChat } from "../api/types.ts";
import { createStore } from "../ui/store.ts";

interface Failure {
  agent: Agent;
  error: Error;
  retry: () => Promise<unknown>;
}

/** The comparison that this tab started last, and those of its chats that did not start. */
export const started = createStore<{ group: string; failures: Failure[] } | undefined>(undefined);

/**
 * Starts a chat for each agent, and throws only if none starts. The message's id is the group, and is part of each
 * chat's own id for it, so sending it again starts nothing twice.
 */
export async function startComparison(group: string, agents: Agent[], chat: NewChat, signal?: AbortSignal) {
  function start(agent: Agent, limit?: AbortSignal) {
    const body = { ...chat, agent: agent.id, group, message: { ...chat.message, id: `${group}-${agent.id}` } };
    return unwrap(api.POST("/api/v1/chats", { body, signal: limit }));
  }

  async function retry(agent: Agent) {
    await start(agent);
    const latest = started.get();
    if (latest?.group === group) started.set({ group, failures: latest.failures.filter((f) => f.agent !== agent) });
  }

  const failures: Failure[] = [];
  const note = (agent: Agent, error: Error) => failures.push({ agent, error, retry: () => retry(agent) });
  await Promise.all(agents.map((agent) => start(agent, signal).catch((error: Error) => note(agent, error))));
  if (failures.length === agents.length) throw failures[0]?.error;
  started.set({ group, failures });
}
