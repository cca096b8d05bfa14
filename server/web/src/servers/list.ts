const MOST_SERVERS = 20;
export const LONGEST_NAME = 40;

/** Each is an origin of its own, with a token of its own that no other ever sees. */
export interface Server {
  origin: string;
  name: string;
}

/** Keeps only the origin of an http or https address, so a pasted sign-in link loses its code. */
export function toServer(address: string, name = ""): Server | undefined {
  const text = address.trim();
  const hasScheme = /^[a-z][\w+.-]*:(?!\d+(\/|$))/i.test(text);
  const isLocal = /^([^/]+\.)?localhost\b|^[\d.]+(:|\/|$)/.test(text);
  try {
    const { protocol, origin, host } = new URL(hasScheme ? text : `${isLocal ? "http" : "https"}://${text}`);
    if (protocol !== "http:" && protocol !== "https:") return undefined;
    return { origin, name: (name.trim() || host).slice(0, LONGEST_NAME) };
  } catch {
    return undefined;
  }
}

/** The fragment that takes a list along to another server. */
export const toFragment = (servers: Server[]) =>
  `#${new URLSearchParams(servers.map(({ origin, name }) => ["server", `${origin} ${name}`]))}`;

/** Anybody can write a link, so what this gives is only an offer. */
export function fromFragment(fragment: string): Server[] {
  const entries = new URLSearchParams(fragment.slice(1)).getAll("server").slice(0, MOST_SERVERS);
  const servers = entries.flatMap((entry) => {
    const [address = "", ...name] = entry.split(" ");
    return toServer(address, name.join(" ")) ?? [];
  });
  return [...new Map(servers.map((server) => [server.origin, server])).values()];
}
