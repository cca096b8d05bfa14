import { rulesIn } from "../page/styles.ts";
import type { PageLink } from "./link.ts";
import { readText } from "./requests.ts";

export type OutlineFile = (path: string | undefined, reveal?: boolean) => void;

/** The sheet is never applied, so nothing that it names is fetched. */
function selectorsIn(css: string) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return [...rulesIn(sheet.cssRules)].map(({ selector }) => selector);
}

export function createFileOutliner(chatId: string, link: PageLink): OutlineFile {
  let wanted: string | undefined;
  return async (path, reveal) => {
    wanted = path;
    if (!path || !link.store.get().isConnected) return link.outline(undefined);
    const selectors = path.endsWith(".css") ? selectorsIn(await readText(chatId, path).catch(() => "")) : undefined;
    if (wanted === path) link.outline({ kind: "file", path, selectors }, reveal);
  };
}
