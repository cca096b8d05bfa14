import { LIMITS } from "../page/protocol.ts";

const NOWHERE = "http://preview.invalid";
/** People paste the address that a dev server prints. */
const LOCAL = /^(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?(?=[/?#]|$)/i;

/** A path with its query and fragment, which cannot lead out of the preview or into Toyon's own part of it. */
export function asRoute(text: string): string | undefined {
  if (!text.startsWith("/") || !URL.canParse(NOWHERE + text)) return undefined;
  const { pathname, search, hash } = new URL(NOWHERE + text);
  const route = pathname.replace(/^\/+/, "/") + search + hash;
  return route.length > LIMITS.route || route.startsWith("/__toyon/enter") ? undefined : route;
}

/** What was typed into the address bar, unless it is another site's. */
export function typedRoute(typed: string, origin: string | undefined, current: string): string | undefined {
  let text = typed.trim().replace(LOCAL, "/");
  if (origin && `${text}/`.startsWith(`${origin}/`)) text = text.slice(origin.length);
  if (/^[a-z][\w+.-]*:/i.test(text)) return undefined;
  if (text.startsWith("?")) return asRoute(current.replace(/[?#].*/, "") + text);
  if (text.startsWith("#")) return asRoute(current.replace(/#.*/, "") + text);
  return asRoute(`/${text}`);
}
