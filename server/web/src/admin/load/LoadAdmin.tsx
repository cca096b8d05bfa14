import { useState } from "react";
import useSWR from "swr";
import { api, unwrap } from "../../api/client.ts";
import type { Fill, Load } from "../../api/types.ts";
import { Loading } from "../../ui/Placeholder.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { count } from "../../ui/text.ts";
import { Gauge, MOST_READINGS } from "./Gauge.tsx";
import { PolicySummary } from "./PolicySummary.tsx";
import { Shares } from "./Shares.tsx";
import { megabytes } from "./units.ts";
import "./load.css";

const POLL_MS = 3000;

const part = ({ used_mb, total_mb }: Fill) => used_mb / (total_mb || 1);
const describe = ({ used_mb, total_mb }: Fill) => `${megabytes(used_mb)} of ${megabytes(total_mb)}`;

export function LoadAdmin() {
  const [readings, setReadings] = useState<Load[]>([]);
  // SWR does not poll while the tab is hidden.
  const { error } = useSWR<Load, Error>("load", () => unwrap(api.GET("/api/v1/server/load")), {
    refreshInterval: POLL_MS,
    dedupingInterval: 0,
    onSuccess: (load) => setReadings((earlier) => [...earlier, load].slice(-MOST_READINGS)),
  });
  const now = readings.at(-1);
  return (
    <>
      <Problem error={error} />
      {!now && !error && <Loading />}
      {now && (
        <>
          <div className="gauges">
            <Gauge
              name="CPU"
              detail={`${now.cpu.toFixed(1)} of ${count(now.cores, "core")}`}
              readings={readings.map(({ cpu, cores }) => cpu / cores)}
            />
            <Gauge name="Memory" detail={describe(now.memory)} readings={readings.map(({ memory }) => part(memory))} />
            <Gauge name="Disk" detail={describe(now.disk)} readings={readings.map(({ disk }) => part(disk))} />
          </div>
          <Shares shares={now.shares} />
          <PolicySummary />
        </>
      )}
    </>
  );
}
