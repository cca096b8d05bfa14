import { Spinner } from "../ui/Spinner.tsx";
import { useStore } from "../ui/store.ts";
import { reconnecting } from "./connection.ts";

export function ConnectionHint() {
  return (
    <output>
      {useStore(reconnecting) && (
        <span className="connection-hint">
          <Spinner /> Reconnecting…
        </span>
      )}
    </output>
  );
}
