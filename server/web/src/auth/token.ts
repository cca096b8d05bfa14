import { createStore } from "../ui/store.ts";

const KEY = "toyon.token";

export const token = createStore(localStorage.getItem(KEY));

// Signing in or out in one tab does so in all.
window.addEventListener("storage", () => token.set(localStorage.getItem(KEY)));

export function keepToken(value: string) {
  localStorage.setItem(KEY, value);
  token.set(value);
}

export function forgetToken() {
  localStorage.removeItem(KEY);
  token.set(null);
}
