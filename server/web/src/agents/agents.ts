import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Agent } from "../api/types.ts";

export const useAgents = () => useSWR<Agent[], Error>("agents", () => unwrap(api.GET("/api/v1/agents")));

/** Nobody should take a script for a model. */
export const agentLabel = ({ name, scripted }: Agent) =>
  scripted && !/scripted/i.test(name) ? `${name} (scripted)` : name;
