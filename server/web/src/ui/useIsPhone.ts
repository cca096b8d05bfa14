import { createStore, useStore } from "./store.ts";

// The style sheets switch at the same width.
const query = matchMedia("(width < 900px)");
const isPhone = createStore(query.matches);
query.addEventListener("change", () => isPhone.set(query.matches));

export const useIsPhone = () => useStore(isPhone);
