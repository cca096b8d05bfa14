import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Agent } from "../api/types.ts";

export const useAgents = () => useSWR<Agent[], Error>("agents", () => unwrap(api.GET("/api/v1/agents")));

/** Nobody should take a script for a model. */
export const agentLabel = ({ name, scripted }: Agent) =>
  scripted && !/scripted/i.test(name) ? `${name} (scripted)` : name;

/** The commands and options that an agent last offered in a project. */
export const useOffers = (project: string | undefined, agent: string | undefined) =>
  useSWR(project && agent ? (["offers", project, agent] as const) : null, ([, id, name]) =>
    unwrap(api.GET("/api/v1/projects/{id}/agents/{agent}/offers", { params: { path: { id, agent: name } } })),
  ).data;
