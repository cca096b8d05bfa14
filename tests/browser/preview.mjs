// What the flows about the preview share.
import assert from "node:assert/strict";
import { addProject, api, eventually, startChat, untilState } from "./arrange.mjs";
import { at, button, isPhone, send } from "./drive.mjs";

export const previewOf = (page) => page.frameLocator('iframe[title="Preview"]');
export const addressOf = (page) => page.getByRole("textbox", { name: "Address" });
export const untilAddress = (page, route) => eventually(async () => (await addressOf(page).inputValue()) === route);
export const inPage = (page, script) => previewOf(page).locator("body").evaluate(script);
export const showTab = (page, name) => page.getByRole("tab", { name }).click();

/** Returns the chat's id. */
export async function openProject(page, name, content) {
  await addProject(name, content);
  const chat = await startChat(name, "SAY: Ready");
  await untilState(chat, "idle");
  await page.goto(at(`/chats/${chat}/preview`));
  return chat;
}

/** Has the agent run a command, and waits for its turn to end. */
export async function run(chat, command) {
  const turns = async () => (await api("GET", `/chats/${chat}/turns`)).length;
  const before = await turns();
  await api("POST", `/chats/${chat}/messages`, { text: `RUN: ${command}` });
  await eventually(async () => (await turns()) > before);
  await untilState(chat, "idle");
}

export async function goTo(page, route) {
  await addressOf(page).fill(route);
  await addressOf(page).press("Enter");
}

export async function fromMenu(page, name) {
  await button(page, "More for the page").click();
  await page.getByRole("menu").getByText(name, { exact: true }).click();
}

export async function startPicking(page) {
  await button(page, "Pick an element").click();
  await eventually(() => inPage(page, (body) => getComputedStyle(body).cursor === "crosshair"));
}

/** Forced, because a disabled control can be picked. */
export async function pick(page, element, options = {}) {
  await startPicking(page);
  await element.click({ force: true, ...options });
}

const draftOf = async (chat) => (await api("GET", `/chats/${chat}/draft`)).attachments;

/** Does something that attaches an element to the draft, and returns where that is said to be from. */
export async function attached(chat, action) {
  const { length } = await draftOf(chat);
  await action();
  const { component, path, line } = await eventually(async () => (await draftOf(chat))[length]);
  return [component, path && `${path}:${line}`].filter(Boolean).join(" ");
}

/** Sends the draft, and returns the whole prompt that the agent got. */
export async function promptOfDraft(page, chat) {
  if (isPhone) await showTab(page, "Chat");
  const { last_seq } = await api("GET", `/chats/${chat}`);
  await send(page, "ECHO");
  return eventually(async () => {
    const events = (await api("GET", `/chats/${chat}/page`)).events.filter(({ seq }) => seq > last_seq);
    const replies = events.filter(({ type }) => type === "agent_text").map(({ text }) => text);
    return events.some(({ type }) => type === "turn_ended") && replies.join("");
  });
}

/** Waits until the outlines lie on exactly these elements of the page. */
export async function untilOutlined(page, elements) {
  const boxes = async (locator) => Promise.all((await locator.all()).map((each) => each.boundingBox()));
  const isSame = (a, b) => a && b && Object.keys(a).every((side) => Math.abs(a[side] - b[side]) < 1.5);
  const drawn = () =>
    page.locator(".outline").evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  assert.ok((await elements.count()) > 0);
  await eventually(async () => {
    const [wanted, found] = [await boxes(elements), await drawn()];
    return wanted.length === found.length && wanted.every((box) => found.some((other) => isSame(box, other)));
  });
}
