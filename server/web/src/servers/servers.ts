import { createStore, useStore } from "../ui/store.ts";
import { createStored } from "../ui/stored.ts";
import { fromFragment, type Server, toFragment } from "./list.ts";

const kept = createStored<Server[]>("servers", []);
/** Origins that were removed or turned down, and are not to be offered again. */
const unwanted = createStored<string[]>("unwanted-servers", []);

/** Those that came along from another server, until the person says whether to keep them. */
export const offered = createStore<Server[]>([]);

export const isHere = ({ origin }: Server) => origin === location.origin;

const withHere = (servers: Server[]) =>
  servers.some(isHere) ? servers : [{ origin: location.origin, name: location.host }, ...servers];

/** This one is always among them. */
export const useServers = () => withHere(useStore(kept));

/** Adds it, or renames it. */
export function keepServer(server: Server) {
  kept.set([...new Map([...withHere(kept.get()), server].map((each) => [each.origin, each])).values()]);
}

export function dropServer({ origin }: Server) {
  kept.set(kept.get().filter((other) => other.origin !== origin));
  unwanted.set([...new Set([...unwanted.get(), origin])]);
}

export const switchTo = ({ origin }: Server) => location.assign(`${origin}/${toFragment(withHere(kept.get()))}`);

export function takeOfferedServers() {
  const servers = fromFragment(location.hash);
  if (servers.length === 0) return;
  history.replaceState(null, "", location.pathname + location.search);
  const known = [...kept.get().map(({ origin }) => origin), ...unwanted.get()];
  const unknown = servers.filter(({ origin }) => !known.includes(origin));
  // A name for this one is no reason to ask.
  if (!unknown.every(isHere)) offered.set(unknown);
}
