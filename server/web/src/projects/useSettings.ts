import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { ProjectSettings, Unvouched } from "../api/types.ts";

const PATH = "/api/v1/projects/{id}/settings";

export function useSettings(id: string | undefined) {
  const params = { path: { id: id ?? "" } };
  const { data, error, mutate } = useSWR<ProjectSettings, Error>(id && `settings ${id}`, () =>
    unwrap(api.GET(PATH, { params })),
  );
  return {
    data,
    error,
    confirm: (text: string) => mutate(unwrap(api.PUT(PATH, { params, body: { text } })), { revalidate: false }),
    // If it is refused because the trunk has moved, what is shown must move too.
    vouch: (seen: Unvouched) =>
      unwrap(api.POST("/api/v1/projects/{id}/vouch", { params, body: seen })).finally(() => void mutate()),
    /** Resolves to the chat that holds them. */
    commit: async () => (await unwrap(api.POST(`${PATH}/commit`, { params }))).chat,
  };
}
