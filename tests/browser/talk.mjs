// What the flows of the transcript and the composer share.
import { readFileSync, writeFileSync } from "node:fs";
import { addProject, api, eventually } from "./arrange.mjs";
import { at } from "./drive.mjs";

/** A project with a few files, which needs no install and has no page. */
export const addNotes = (name = "notes") =>
  addProject(name, {
    files: {
      "toyon.json": "{}",
      "README.md": "# Notes\n",
      "src/App.jsx": "export function App() {\n  return <h1>Before</h1>;\n}\n",
      "src/cart.ts": "export const total = (items) => items.length;\n",
    },
  });

export const log = (page) => page.getByRole("log", { name: "Transcript" });
export const replies = (page) => log(page).locator("[data-reply]");
export const input = (page) => page.getByRole("textbox", { name: "Message", exact: true });

export async function openChat(page, chat, query = "") {
  await page.goto(at(`/chats/${chat}${query}`));
  await log(page).waitFor();
}

export async function chooseMode(page, name) {
  await page.getByRole("button", { name: /^Mode: / }).click();
  await page.getByRole("menuitemradio", { name: new RegExp(`^${name}`) }).click();
}

/** Adds `fields` to the descriptor of the scripted agent. */
export function describeAgent(fields) {
  const path = `${process.env.HOME}/.toyon/agents.json`;
  const agents = JSON.parse(readFileSync(path, "utf8"));
  writeFileSync(path, JSON.stringify({ ...agents, scripted: { ...agents.scripted, ...fields } }));
}

export const untilValue = (field, value) => eventually(async () => (await field.inputValue()) === value);

/** The events of a type on a chat's latest page. */
export const logged = async (chat, type) =>
  (await api("GET", `/chats/${chat}/page`)).events.filter((event) => event.type === type);

/** Steps for the agent of tests/support/agent.mjs. */
export const step = (verb, argument) => `${verb}: ${JSON.stringify(argument)}`;
export const toolCall = (toolCallId, kind, title, more) =>
  step("UPDATE", { sessionUpdate: "tool_call", toolCallId, kind, title, status: "completed", ...more });

/** Holds the turn until `release` is called with the same name. */
export const gate = (name) => `RUN: until [ -e /tmp/${name} ]; do sleep 0.05; done`;
export async function release(chat, name) {
  await api("POST", `/chats/${chat}/shell`, { command: `touch /tmp/${name}` });
}

/** Resolves once the page has heard of it. */
export const scrollBy = (page, top) =>
  log(page).evaluate(
    (view, by) =>
      new Promise((resolve) => {
        view.addEventListener("scroll", () => resolve(), { once: true });
        view.scrollBy(0, by);
      }),
    top,
  );

/** The first row that ends below the middle of the transcript. */
export const rowInView = (page) =>
  log(page).evaluateHandle((view) => {
    const { top, height } = view.getBoundingClientRect();
    return [...view.querySelectorAll(".row")].find((row) => row.getBoundingClientRect().bottom > top + height / 2);
  });

export const topOf = (row) => row.evaluate((element) => element.getBoundingClientRect().top);
