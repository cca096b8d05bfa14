import { publicAddress } from "./address.ts";
import { forgetModules } from "./frameworks/modules.ts";
import { framesOf, isLibrary, placeOf } from "./frameworks/stacks.ts";
import { LIMITS, type Post } from "./protocol.ts";

const MAX_FRAMES = 3;
/** What Vite, Next.js and webpack's dev server send before they swap modules. */
const HOT_UPDATES = ["update", "building", "invalid"];

interface HotMessage {
  type?: string;
  action?: string;
  err?: { message?: string; id?: string; frame?: string };
}

/** Reports each error once, until a hot update outdates them all. */
export function watchErrors(post: Post, shownPort: string) {
  let seen = new Set<string>();

  async function report(message: string, error?: unknown) {
    const since = seen;
    if (since.has(message) || since.size >= LIMITS.errors * 10) return;
    since.add(message);
    const text = [message.slice(0, LIMITS.error - 300), ...(await ownFrames(error))].join("\n    at ");
    if (since === seen) post({ type: "error", text: text.replaceAll(location.origin, "") });
  }

  const onError = (event: Event) => {
    if (event instanceof ErrorEvent) return void report(event.message, event.error);
    const { target } = event;
    if (!(target instanceof Element)) return;
    const address = target.getAttribute("src") ?? target.getAttribute("href");
    // One that was meant for a port of the container is about to be tried again.
    if (!address || publicAddress(address, location.href, shownPort)) return;
    void report(`Failed to load <${target.localName}> ${address}`);
  };
  addEventListener("error", onError, true);
  addEventListener("unhandledrejection", ({ reason }) => report(`Unhandled rejection: ${show(reason)}`, reason));
  console.error = new Proxy(console.error, {
    apply(original, self, args: unknown[]) {
      void report(
        format(args),
        args.find((value) => value instanceof Error),
      );
      return Reflect.apply(original, self, args);
    },
  });

  onHotMessage(({ type, action, err }) => {
    if (HOT_UPDATES.includes(type ?? action ?? "")) {
      seen = new Set();
      forgetModules();
      post({ type: "updated" });
    } else if (type === "error" && err) {
      // What Vite shows in its overlay.
      void report([err.message, err.id, err.frame].filter(Boolean).join("\n"));
    }
  });
}

async function ownFrames(error: unknown) {
  if (!(error instanceof Error)) return [];
  const frames = framesOf(error).filter(({ url }) => !isLibrary(url) && !url.includes("/__toyon/"));
  const places = await Promise.all(frames.slice(0, MAX_FRAMES).map(placeOf));
  return places.filter(({ path }) => !isLibrary(path)).map(({ path, line }) => (line ? `${path}:${line}` : path));
}

/** As the console would, with `%s` and the like filled in. */
export function format([first, ...rest]: unknown[]) {
  const fill = (mark: string) => {
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === "%c" ? "" : show(value);
  };
  const start = typeof first === "string" ? first.replace(/%[sdifoOc]/g, fill) : show(first);
  return [start, ...rest.map(show)].join(" ").trim();
}

function show(value: unknown): string {
  try {
    const isData = typeof value === "object" && !(value instanceof Error);
    return (isData ? JSON.stringify(value) : String(value)).slice(0, LIMITS.error);
  } catch {
    return "[object]";
  }
}

function onHotMessage(listener: (message: HotMessage) => void) {
  function read({ data }: MessageEvent) {
    try {
      listener(JSON.parse(data) as HotMessage);
    } catch {
      // Next.js sends binary messages too.
    }
  }
  window.WebSocket = new Proxy(WebSocket, {
    construct(original, args, subclass) {
      const socket: WebSocket = Reflect.construct(original, args, subclass);
      if (args[1] === "vite-hmr" || /\/_next\/|\/ws$/.test(socket.url)) socket.addEventListener("message", read);
      return socket;
    },
  });
}
