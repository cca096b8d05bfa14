import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { UserUsage } from "../api/types.ts";

/** One's own or, for an admin, everyone's. */
export const useMonthlyUsage = () => useSWR<UserUsage[], Error>("usage", () => unwrap(api.GET("/api/v1/usage")));
