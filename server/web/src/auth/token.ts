import { createStore } from "../ui/store.ts";

const KEY = "toyon.token";

export const token = createStore(localStorage.getItem(KEY));

/** Whether it was the server that ended the last session in this tab. */
export const wasRevoked = createStore(false);

// Signing in or out in one tab does so in all.
window.addEventListener("storage", () => token.set(localStorage.getItem(KEY)));

export function keepToken(value: string) {
  localStorage.setItem(KEY, value);
  wasRevoked.set(false);
  token.set(value);
}

export function forgetToken() {
  localStorage.removeItem(KEY);
  token.set(null);
}
