import { useEffect } from "react";
import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import { remembered } from "../api/offline.ts";
import type { Project } from "../api/types.ts";

/** Looks again, once, if the project `expected` is not in the list. */
export function useProjects(expected?: string) {
  const { data, error, mutate } = useSWR<Project[], Error>("projects", () =>
    remembered("projects", () => unwrap(api.GET("/api/v1/projects"))),
  );
  const missing = data?.every(({ id }) => id !== expected) ? expected : undefined;
  useEffect(() => {
    if (missing) void mutate();
  }, [missing, mutate]);
  return { data, error, refresh: mutate };
}
