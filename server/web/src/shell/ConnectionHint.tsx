import { CloudOff } from "lucide-react";
import { stopsItself } from "../api/follow.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { createStore, useStore } from "../ui/store.ts";
import { reconnecting } from "./connection.ts";

const online = createStore(navigator.onLine);
for (const change of ["online", "offline"]) window.addEventListener(change, () => online.set(navigator.onLine));

/** Only a stream that is down brings it up: a device with no network can still reach a server on itself. */
export function ConnectionHint() {
  const isOnline = useStore(online);
  // One on Fly starts again by itself.
  const needsStarting = useStore(stopsItself) && location.protocol === "http:";
  return (
    <output>
      {useStore(reconnecting) && (
        <span className="connection-hint">
          {isOnline ? <Spinner /> : <CloudOff />}
          {isOnline ? "Reconnecting…" : "Offline."}{" "}
          {needsStarting ? "The server stops when idle. Run toyon to start it." : "What you see may be out of date."}
        </span>
      )}
    </output>
  );
}
