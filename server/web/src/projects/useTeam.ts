import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Team, TeamDetail } from "../api/types.ts";

const PATH = "/api/v1/projects/{id}/team";

/** A project's people, and its rules for landing. */
export function useTeam(id: string | undefined) {
  const params = { path: { id: id ?? "" } };
  const { data, error, mutate } = useSWR<TeamDetail, Error>(
    id && `team ${id}`,
    () => unwrap(api.GET(PATH, { params })),
    { dedupingInterval: 0 },
  );
  return { data, error, save: (body: Team) => mutate(unwrap(api.PUT(PATH, { params, body })), { revalidate: false }) };
}
