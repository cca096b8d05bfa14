import assert from "node:assert/strict";
import { api, eventually, startChat, untilState } from "../arrange.mjs";
import { DESK, PHONE, SIZE, button, checkAccessibility, drive, isPhone, send } from "../drive.mjs";
import { addNotes, input, log, logged, openChat, replies, step, untilValue } from "../talk.mjs";

const content = [{ type: "diff", path: "src/App.jsx", oldText: "<h1>Before</h1>\n", newText: "<h1>After</h1>\n" }];
const choices = (...names) => names.map((name) => ({ const: name.toLowerCase(), title: name }));
const properties = {
  a: { type: "string", title: "Database", oneOf: choices("SQLite", "Postgres") },
  b: { type: "string", title: "Other" },
  c: { type: "array", title: "Extras", items: { anyOf: choices("Search", "Export") } },
  d: { type: "number", title: "Replicas" },
  e: { type: "boolean", title: "Backups" },
};
const FORM = step("FORM", {
  message: "How should it be stored?",
  requestedSchema: { type: "object", properties, required: ["d"] },
});

const permission = (page) => page.getByRole("region", { name: "The agent asks for permission" });
const question = (page) => page.getByRole("region", { name: "The agent has a question" });

function isUncovered(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

await drive(SIZE, async (page, { anotherDevice }) => {
  await addNotes();
  const chat = await startChat("notes", step("PERMIT", { title: "Edit the heading", content }), { mode: "ask" });
  await openChat(page, chat);
  await permission(page).getByText("<h1>After</h1>").waitFor();
  await page.reload();
  await permission(page).getByText("<h1>After</h1>").waitFor();
  await checkAccessibility(page);

  // The second device comes as from a notification.
  const other = await anotherDevice(isPhone ? DESK : PHONE);
  const both = [page, other];
  const [{ seq }] = await logged(chat, "permission_requested");
  await openChat(other, chat, `?at=${seq}`);
  await permission(other).and(other.locator(":focus")).waitFor();
  const { y } = await button(isPhone ? page : other, "Allow").boundingBox();
  assert.ok(y > PHONE.viewport.height / 2, "a thumb can reach it");

  // Both answer before either hears of the other.
  const { promise: bothAnswered, resolve } = Promise.withResolvers();
  for (const device of both) await device.route("**/answers", (route) => bothAnswered.then(() => route.continue()));
  const responses = Promise.all(both.map((device) => device.waitForResponse("**/answers")));
  await button(page, "Allow").click();
  await button(other, "Reject").click();
  resolve();
  assert.equal((await responses).filter((response) => response.ok()).length, 1);
  const [{ option }] = await logged(chat, "permission_answered");
  for (const device of both) {
    await permission(device).waitFor({ state: "detached" });
    await log(device)
      .getByText(`chose “${option === "yes" ? "Allow" : "Reject"}”`)
      .waitFor();
    await replies(device).getByText(option).waitFor();
  }

  await untilState(chat, "idle");
  await send(other, [FORM, "QUESTION: Anything else?", "QUESTION: Are you sure?"].join("\n"));
  await question(page).getByRole("radio", { name: "SQLite" }).check();
  await question(page).getByRole("textbox", { name: "Other" }).fill("Plain files");
  await question(page).getByRole("checkbox", { name: "Export" }).check();
  await question(page).getByRole("radio", { name: "No" }).check();
  await button(page, "Answer").click();
  await question(page).getByRole("alert").getByText("“Replicas” needs an answer.").waitFor();
  await checkAccessibility(page);
  const replicas = question(page).getByRole("spinbutton", { name: "Replicas" });
  await replicas.fill("2.5");
  // With little height, as under a keyboard, the field and the button both stay in view.
  await page.setViewportSize({ ...SIZE.viewport, height: 460 });
  for (const control of [replicas, button(page, "Answer")]) await eventually(() => control.evaluate(isUncovered));
  await page.setViewportSize(SIZE.viewport);
  await button(page, "Answer").click();
  await log(other).getByText("Extras: Export").waitFor();
  const [{ values }] = await logged(chat, "question_answered");
  assert.deepEqual(values, { b: "Plain files", c: ["export"], d: 2.5, e: false });

  await question(other).getByText("Anything else?").waitFor();
  await button(other, "Skip").click();
  await log(page).getByText("Skipped by").waitFor();

  await question(page).getByText("Are you sure?").waitFor();
  await question(page).getByRole("textbox", { name: "Other" }).fill("Not quite");

  // A viewer sees it all, and is offered nothing that would be refused.
  await api("POST", `/chats/${chat}/messages`, { text: "SAY: Later" });
  const { token } = await api("POST", "/users", { name: "viewer", role: "viewer" });
  await other.evaluate((value) => localStorage.setItem("toyon.token", value), token);
  await other.reload();
  const queue = other.getByRole("region", { name: "Queued messages" });
  await queue.getByText("SAY: Later").waitFor();
  assert.ok(await question(other).getByRole("radio", { name: "SQLite" }).isDisabled());
  const controls = [question(other).or(queue).getByRole("button"), button(other, "Turn 1"), input(other)];
  assert.deepEqual(await Promise.all(controls.map((control) => control.count())), [0, 0, 0]);
  await checkAccessibility(other);

  // What was being written in a card that closes is kept.
  await api("POST", `/chats/${chat}/stop`);
  await untilValue(input(page), "Not quite");
});
