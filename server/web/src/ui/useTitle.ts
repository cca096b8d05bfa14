import { useEffect } from "react";
import { createStore } from "./store.ts";

const screen = createStore<string | undefined>(undefined);

/** How many chats need this person. It leads the title, and is the installed app's badge. */
export const attention = createStore(0);

function showTitle() {
  const [count, name] = [attention.get(), screen.get()];
  document.title = `${count > 0 ? `(${count}) ` : ""}${name ? `${name} · ` : ""}Toyon`;
}

screen.subscribe(showTitle);
attention.subscribe(() => {
  showTitle();
  if ("setAppBadge" in navigator) navigator.setAppBadge(attention.get()).catch(() => {});
});

export function useTitle(title: string) {
  useEffect(() => {
    screen.set(title);
    return () => screen.set(undefined);
  }, [title]);
}
