import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import { Spinner } from "../ui/Spinner.tsx";
import "./projects.css";

const POLLING = { refreshInterval: 500, dedupingInterval: 0 };

/** For those who can add projects. Show it while a request that may clone is out. */
export function CloneProgress() {
  const { data: clones, isLoading } = useSWR("clones", () => unwrap(api.GET("/api/v1/clones")), POLLING);
  if (isLoading) return null;
  return clones?.map(({ location, text }) => (
    <div key={location} className="clone-progress">
      <Spinner />
      <p>
        <output className="truncate">Cloning {location}</output>
        <span className="hint truncate">{text}</span>
      </p>
    </div>
  ));
}
