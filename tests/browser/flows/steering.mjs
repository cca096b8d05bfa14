import assert from "node:assert/strict";
import { startChat, untilState } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive, send } from "../drive.mjs";
import { addNotes, describeAgent, gate, input, log, logged, openChat, release, replies, step } from "../talk.mjs";

await drive(SIZE, async (page) => {
  describeAgent({ steering: "extension" });
  await addNotes();
  const context = step("UPDATE", { sessionUpdate: "usage_update", used: 50_000, size: 200_000 });
  const chat = await startChat("notes", [context, "SAY: Busy", gate("first"), "LISTEN"].join("\n"));
  await openChat(page, chat);
  await replies(page).getByText("Busy").waitFor();
  await page.getByRole("button", { name: /^Context 25% full/ }).waitFor();
  const queued = page.getByRole("region", { name: "Queued messages" }).getByRole("listitem");

  await send(page, gate("second"));
  await log(page).getByText("On its way").waitFor();
  assert.equal(await queued.count(), 0);
  await input(page).fill("SAY: Queued");
  await checkAccessibility(page);
  await button(page, "Queue instead").click();
  await queued.getByText("SAY: Queued").waitFor();

  await release(chat, "first");
  await log(page).getByText("Sent in mid-turn").waitFor();

  // The agent listens no more, so this one gets a turn of its own.
  await send(page, "SAY: Too late");
  await log(page).getByText("On its way").waitFor();
  await release(chat, "second");
  await replies(page).getByText("Too late").waitFor();
  await untilState(chat, "idle");
  assert.deepEqual(await replies(page).allInnerTexts(), ["Busy", "Queued", "Too late"]);
  assert.equal((await logged(chat, "turn_started")).length, 3);
  assert.equal(await log(page).getByText("On its way").count(), 0);
});
