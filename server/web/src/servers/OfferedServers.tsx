import { Dialog } from "../ui/Dialog.tsx";
import { useStore } from "../ui/store.ts";
import type { Server } from "./list.ts";
import { dropServer, keepServer, offered } from "./servers.ts";
import "./servers.css";

export function OfferedServers() {
  const servers = useStore(offered);
  if (servers.length === 0) return null;
  function answer(withEach?: (server: Server) => void) {
    for (const server of servers) withEach?.(server);
    offered.set([]);
  }
  return (
    <Dialog title="Add these servers to your list here?" onClose={() => answer()}>
      <p>They came with the link that you followed. Add them only if you know every address.</p>
      <ul className="offered-servers">
        {servers.map(({ origin, name }) => (
          <li key={origin}>
            <strong>{origin}</strong> <span className="tone-muted">{name}</span>
          </li>
        ))}
      </ul>
      <div className="button-row">
        <button type="button" className="button" onClick={() => answer(dropServer)}>
          Do not add
        </button>
        <button type="button" className="button primary" onClick={() => answer(keepServer)}>
          Add
        </button>
      </div>
    </Dialog>
  );
}
