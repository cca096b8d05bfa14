// The page's scripts as they were served, and their source maps.
import { FlattenMap, originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";

const MAX_KEPT = 500;
const PATIENCE_MS = 5000;
/** How React names the scripts of server components. */
const ON_SERVER = /^(?:about|rsc):\/\/React\/[^/]+\/(.*)\?\d+$/;

interface Module {
  code: string;
  map: TraceMap | undefined;
}

const modules = new Map<string, Promise<Module>>();
/** The latest address of each script, by its path. A hot update changes the query. */
const loaded = new Map<string, string>();
// The page may replace it, as mocks do.
const realFetch = globalThis.fetch;

export function rememberModules() {
  new PerformanceObserver((list) => {
    for (const { name, initiatorType } of list.getEntries() as PerformanceResourceTiming[]) {
      const { pathname } = new URL(name);
      if (initiatorType !== "fetch" && /\.[jt]sx?$/.test(pathname)) loaded.set(pathname, name);
    }
  }).observe({ type: "resource" });
}

/** Where the page got the script that was made of the file at this absolute path. */
export function addressOf(file: string) {
  const parts = encodeURI(`/@fs${file}`).split("/");
  return parts.map((_, index) => loaded.get(`/${parts.slice(index).join("/")}`)).find(Boolean);
}

async function download(url: string) {
  if (!url.startsWith(`${location.origin}/`)) throw new Error("not the preview's");
  return (await realFetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) })).text();
}

async function load(url: string): Promise<Module> {
  const serverFile = ON_SERVER.exec(url)?.[1];
  if (serverFile) {
    const address = `${location.origin}/__nextjs_source-map?filename=${encodeURIComponent(decodeURI(serverFile))}`;
    return { code: "", map: new FlattenMap(await download(address)) };
  }
  const code = await download(url);
  const link = [...code.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  if (!link) return { code, map: undefined };
  // Decoded here, because a content security policy may forbid fetching it.
  const inline = /^data:.*?;base64,(.*)/.exec(link)?.[1];
  const text = inline
    ? new TextDecoder().decode(Uint8Array.from(atob(inline), (byte) => byte.charCodeAt(0)))
    : await download(new URL(link, url).href);
  return { code, map: new FlattenMap(text, url) };
}

export function moduleAt(url: string) {
  if (modules.size > MAX_KEPT) modules.clear();
  const module = modules.get(url) ?? load(url).catch(() => ({ code: "", map: undefined }));
  modules.set(url, module);
  return module;
}

let wasUpdated = false;

/** Next.js serves new code at the same address. */
export function forgetModules() {
  wasUpdated = true;
  modules.clear();
}

/** Whether what is served there may no longer be what the page runs. */
export const mayHaveMoved = (url: string) => wasUpdated && url.startsWith(`${location.origin}/_next/`);

/** Lines count from 1, and columns from 0. */
export async function originalPlace(url: string, line: number, column: number) {
  const { map } = await moduleAt(url);
  const found = map && line > 0 && column >= 0 ? originalPositionFor(map, { line, column }) : undefined;
  return found?.source == null ? undefined : found;
}
