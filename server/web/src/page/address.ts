const LOOPBACK = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

/** Where the browser reaches `address`, if that is a port inside the chat's container. */
export function publicAddress(address: string | URL, page: string, shownPort: string): string | undefined {
  if (!URL.canParse(address, page)) return undefined;
  const [url, here] = [new URL(address, page), new URL(page)];
  // Apps also build addresses from the page's own host name and a port.
  const isInside = LOOPBACK.includes(url.hostname) || url.hostname === here.hostname;
  if (!isInside || !url.port || url.host === here.host || !/^(http|ws)s?:$/.test(url.protocol)) return undefined;
  const scheme = url.protocol.startsWith("ws") ? here.protocol.replace("http", "ws") : here.protocol;
  const prefix = url.port === shownPort ? "" : `/__toyon/port/${url.port}`;
  return `${scheme}//${here.host}${prefix}${url.pathname}${url.search}${url.hash}`;
}
