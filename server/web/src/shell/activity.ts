import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import { stopsItself } from "../api/follow.ts";
import type { Activity } from "../api/types.ts";

const LONGEST_PAUSE_MS = 60_000;

/** A stream that stays open is no visit, so a tab that is on screen asks for this now and then. A hidden one does not. */
export const useActivity = () =>
  useSWR<Activity, Error>("activity", () => unwrap(api.GET("/api/v1/server/activity")), {
    refreshInterval: pause,
    dedupingInterval: 0,
    onSuccess: (activity) => stopsItself.set(activity.stop_after_seconds != null),
  }).data;

function pause(activity: Activity | undefined) {
  return Math.min(((activity?.stop_after_seconds ?? 0) * 1000) / 4, LONGEST_PAUSE_MS);
}
