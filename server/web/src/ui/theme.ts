import { createStore } from "./store.ts";
import { createStored } from "./stored.ts";

export type Theme = "system" | "light" | "dark";

export const theme = createStored<Theme>("theme", "system");

/** The scheme in force, for what CSS cannot colour, such as a canvas. */
export const scheme = createStore<"light" | "dark">("light");

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function apply() {
  const chosen = theme.get();
  document.documentElement.dataset.theme = chosen;
  scheme.set(chosen === "system" ? (systemIsDark.matches ? "dark" : "light") : chosen);
  for (const meta of document.querySelectorAll<HTMLMetaElement>("meta[name=theme-color]")) {
    meta.media = meta.dataset.scheme === scheme.get() ? "all" : "not all";
  }
}

theme.subscribe(apply);
systemIsDark.addEventListener("change", apply);
apply();
