// What the flows of the list, the palette and the settings share.
import { api, eventually, startChat, untilState } from "./arrange.mjs";
import { button, isPhone } from "./drive.mjs";

export const list = (page) => page.getByRole("navigation", { name: "Chats" });
export const entry = (page, title) => list(page).getByRole("link", { name: title });
export const heading = (page, name) => page.getByRole("heading", { name, exact: true, level: 1 });
export const hint = (page) => page.getByRole("status").filter({ hasText: /Offline|Reconnecting/ });
export const palette = (page) => page.getByRole("dialog", { name: "Search and commands" });

/** Starts a chat with that title, and waits for it to reach `state`. */
export async function arrangeChat(title, steps, state = "idle", project = "notes") {
  const chat = await startChat(project, `${title}\n${steps}`, { mode: "ask" });
  await untilState(chat, state);
  return chat;
}

export const say = (chat, text) => api("POST", `/chats/${chat}/messages`, { text });

export const untilTitle = (page, title) => eventually(async () => (await page.title()) === title);

/** A desk always shows it. */
export async function showList(page) {
  if (isPhone) await page.getByRole("link", { name: "All chats" }).click();
}

export async function choose(page, menu, item) {
  await page.getByRole("button", { name: menu }).click();
  await page.getByRole("menu").getByText(item, { exact: true }).click();
}

export async function search(page, text) {
  await button(page, "Search").click();
  await palette(page).getByRole("combobox").fill(text);
}

/** A browser under test never hides a tab. */
export const setHidden = (page, hidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);

export const untilServiceWorker = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);
