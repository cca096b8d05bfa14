import assert from "node:assert/strict";
import { eventually, startChat } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive, isPhone, send } from "../drive.mjs";
import { addNotes, gate, input, log, openChat, release, replies, untilValue } from "../talk.mjs";

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", `SAY: Busy\n${gate("first")}`);
  await openChat(page, chat);
  await replies(page).getByText("Busy").waitFor();
  const items = page.getByRole("region", { name: "Queued messages" }).getByRole("listitem");
  const item = (text) => items.filter({ hasText: text });
  const untilQueued = (...texts) =>
    eventually(async () => `${await items.locator("p").allTextContents()}` === `${texts}`);
  const editor = page.getByRole("textbox", { name: "Queued message" });

  for (const text of ["SAY: a", "WAIT", "SAY: b", "SAY: c"]) {
    await send(page, text);
    await item(text).waitFor();
  }

  // Twice, because the button must keep the focus.
  const up = button(item("SAY: b"), "Move up");
  await (isPhone ? up.tap() : up.press("Enter"));
  await untilQueued("SAY: a", "SAY: b", "WAIT", "SAY: c");
  await (isPhone ? up.tap() : page.keyboard.press("Enter"));
  await untilQueued("SAY: b", "SAY: a", "WAIT", "SAY: c");
  await button(item("SAY: a"), "Move down").click();
  await untilQueued("SAY: b", "WAIT", "SAY: a", "SAY: c");

  await button(item("SAY: b"), "Edit").click();
  await editor.fill("SAY: Edited");
  await checkAccessibility(page);
  await button(page, "Save").click();
  await untilQueued("SAY: Edited", "WAIT", "SAY: a", "SAY: c");
  await button(item("SAY: a"), "Withdraw").click();
  await untilQueued("SAY: Edited", "WAIT", "SAY: c");
  assert.equal(await input(page).inputValue(), "");
  await page.reload();
  await untilQueued("SAY: Edited", "WAIT", "SAY: c");

  // The edit is on its way when the message's turn starts.
  const { promise: turnStarted, resolve } = Promise.withResolvers();
  await page.route("**/messages", (route) => turnStarted.then(() => route.continue()), { times: 1 });
  await button(item("WAIT"), "Edit").click();
  await editor.fill("Too late");
  await button(page, "Save").click();
  await release(chat, "first");
  await log(page).getByText("WAIT", { exact: true }).waitFor();
  resolve();
  await untilValue(input(page), "Too late");
  assert.deepEqual(await replies(page).allInnerTexts(), ["Busy", "Edited"]);

  await button(page, "Stop").click();
  await log(page).getByText("Stopped").waitFor();
  await button(log(page), "Use this text").click();
  await untilValue(input(page), "Too late\n\nSAY: c");
});
