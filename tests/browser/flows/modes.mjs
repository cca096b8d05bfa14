import assert from "node:assert/strict";
import { api, startChat, untilState } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive, send } from "../drive.mjs";
import { addNotes, chooseMode, log, logged, openChat, replies, step } from "../talk.mjs";

const PLAN = "## Count quantities\n\n1. Multiply each price by its quantity\n2. Cover it with a test";

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", "ASK: npm install", { mode: "ask" });
  await openChat(page, chat);
  const permission = page.getByRole("region", { name: "The agent asks for permission" });
  const plan = page.getByRole("region", { name: "The agent has a plan" });

  // From Ask to Auto, the open card is allowed.
  await permission.waitFor();
  await button(page, "Mode: Ask").click();
  await page.getByText("Changes no files, and ends with a plan").waitFor();
  await checkAccessibility(page);
  await page.getByRole("menuitemradio", { name: /^Auto/ }).click();
  await replies(page).getByText("yes").waitFor();
  await untilState(chat, "idle");

  // Any other change ends the agent's commands, and it carries on in the new mode.
  await send(page, `RUN: if echo >> README.md; then sleep 600; fi\n${step("MARKDOWN", PLAN)}`);
  await log(page).locator('[data-kind="tool"]').getByText("sleep 600").waitFor();
  await chooseMode(page, "Plan");
  await plan.waitFor();
  await log(page).locator('[data-kind="tool"]', { hasText: "sleep 600" }).getByText("interrupted").waitFor();
  await checkAccessibility(page);
  assert.equal(await page.getByRole("heading", { name: "Count quantities" }).count(), 1);

  // A message has it revised, and Drop ends the wait.
  await send(page, "SAY: A shorter plan");
  await replies(page).getByText("A shorter plan").waitFor();
  await button(plan, "Drop").click();
  await plan.waitFor({ state: "detached" });
  await untilState(chat, "idle");

  // An edit outlasts a reload, here by a notification's address, and goes with the approval.
  await send(page, step("MARKDOWN", PLAN));
  await button(plan, "Edit").click();
  await page.getByRole("textbox", { name: "Plan" }).fill("Only the test");
  await checkAccessibility(page);
  await openChat(page, chat, `?at=${(await logged(chat, "turn_ended")).at(-1).seq}`);
  await plan.getByText("Your edits go with the approval").waitFor();
  assert.ok(await plan.evaluate((card) => card === document.activeElement));
  await button(plan, "Approve in Ask").click();
  await button(log(page), "The plan, as I edited it").waitFor();
  await button(page, "Mode: Ask").waitFor();
  assert.equal((await logged(chat, "user_message")).at(-1).attachments[0].text, "Only the test");
  assert.equal((await api("GET", `/chats/${chat}`)).mode, "ask");
});
