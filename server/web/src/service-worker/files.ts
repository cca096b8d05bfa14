// Keeps the app's own files, so that it opens offline. What the API says is kept by api/offline.ts.

/** Filled in by the build: the files that the list and a chat need, and a digest of them. */
declare const SHELL: { version: string; paths: string[] };

/** How long a server may keep somebody waiting for a page that this browser already has. */
const PATIENCE_MS = 3000;

export const keepShell = async () => (await caches.open(SHELL.version)).addAll(SHELL.paths);

/** All but the one before, which open tabs may be running. Caches are listed in the order that they were made. */
export async function dropOldVersions() {
  const others = (await caches.keys()).filter((name) => name !== SHELL.version);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
}

/** Undefined for a request that is left to the browser. */
export function answer(request: Request): Promise<Response> | undefined {
  const { origin, pathname } = new URL(request.url);
  if (request.method !== "GET" || origin !== location.origin || pathname.startsWith("/api/")) return undefined;
  if (request.mode === "navigate") return freshOrKept(request, "/");
  if (pathname.startsWith("/assets/")) return keptOrFetched(request);
  return pathname !== "/" && SHELL.paths.includes(pathname) ? freshOrKept(request, pathname) : undefined;
}

/** The server's first, so that a reload always brings the latest version. */
async function freshOrKept(request: Request, path: string) {
  const kept = await caches.match(path, { cacheName: SHELL.version, ignoreVary: true });
  if (!kept) return fetch(request);
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  // A 5xx is a proxy's, with no Toyon behind it.
  const fresh = fetch(request).then((response) => (response.status < 500 ? response : kept));
  return Promise.race([fresh.catch(() => kept), late]);
}

/** These are named by their content, so they never go stale. */
async function keptOrFetched(request: Request) {
  const kept = await caches.match(request, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(request);
  if (response.ok) {
    const copy = response.clone();
    caches
      .open(SHELL.version)
      .then((cache) => cache.put(request, copy))
      .catch(() => {});
  }
  return response;
}
