import { CloudOff } from "lucide-react";
import { Spinner } from "../ui/Spinner.tsx";
import { createStore, useStore } from "../ui/store.ts";
import { reconnecting } from "./connection.ts";

const online = createStore(navigator.onLine);
for (const change of ["online", "offline"]) window.addEventListener(change, () => online.set(navigator.onLine));

/** Only a stream that is down brings it up: a device with no network can still reach a server on itself. */
export function ConnectionHint() {
  const isOnline = useStore(online);
  return (
    <output>
      {useStore(reconnecting) && (
        <span className="connection-hint">
          {isOnline ? <Spinner /> : <CloudOff />}
          {isOnline ? "Reconnecting…" : "Offline."} What you see may be out of date.
        </span>
      )}
    </output>
  );
}
