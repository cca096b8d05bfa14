// What the flows of the code views share.
import { api, eventually } from "./arrange.mjs";
import { button, isPhone } from "./drive.mjs";

/** Has the scripted agent run a shell command, and waits for the end of that turn. */
export async function runTurn(chat, command, title = "Change some files") {
  const { turns } = await api("GET", `/chats/${chat}`);
  await api("POST", `/chats/${chat}/messages`, { text: `${title}\nRUN: ${command}` });
  await eventually(async () => {
    const now = await api("GET", `/chats/${chat}`);
    return now.turns > turns && now.state === "idle";
  });
}

export const readFile = async (chat, path) =>
  (await api("GET", `/chats/${chat}/file?path=${encodeURIComponent(path)}`)).text;

export const numberedLines = (count, line = (number) => `const line${number} = ${number};`) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");

/** One file of the diff. */
export const diffOf = (page, path) => page.getByRole("group", { name: path, exact: true });

export const press = (locator) => (isPhone ? locator.tap() : locator.click());

export async function choose(page, menu, item) {
  await press(page.getByRole("button", { name: menu }));
  await press(page.getByRole("menu").getByText(item));
}

export async function showView(page, name) {
  if (isPhone && !["Chat", "Changes"].includes(name)) await choose(page, "More views", name);
  else await press(page.getByRole("tab", { name }));
}

/** The button that counts the diff's files, and lists them. */
export const fileCount = (page, count = "\\d+") =>
  page.getByRole("tabpanel", { name: "Changes" }).getByRole("button", { name: new RegExp(`^${count} file`) });

export async function jumpTo(page, path) {
  await press(fileCount(page));
  await page.getByRole("combobox", { name: "Jump to a file" }).fill(path);
  await press(page.getByRole("option", { name: path }).first());
  await page.getByRole("dialog").waitFor({ state: "detached" });
  return diffOf(page, path);
}

export const undo = (page) => press(button(page, "Undo").last());
