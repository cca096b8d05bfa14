import assert from "node:assert/strict";
import { startChat } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive, send } from "../drive.mjs";
import { addNotes, gate, log, openChat, release, replies } from "../talk.mjs";

const request = JSON.stringify({ model: "claude-sonnet-5", messages: [] });
// Once only: the agent gets its request again when it carries on.
const ASK_THE_MODEL = `RUN: if mkdir /tmp/asked; then curl -s 127.0.0.1:20998/anthropic/v1/messages -d '${request}'; sleep 600; fi`;

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", ["Fix the total", "SAY: Busy", gate("first"), ASK_THE_MODEL].join("\n"));
  await openChat(page, chat);
  await replies(page).getByText("Busy").waitFor();
  await send(page, "SAY: Afterwards");
  const queued = page.getByRole("region", { name: "Queued messages" }).getByText("SAY: Afterwards");
  await queued.waitFor();

  // With no key, the gateway pauses the chat. Its queue is kept.
  await release(chat, "first");
  const banner = page.getByRole("region", { name: "Paused" });
  await banner.getByRole("heading", { name: "Needs a sign-in" }).waitFor();
  await log(page).getByText("Turn 1").waitFor();
  await queued.waitFor();
  await checkAccessibility(page);

  await page.goto(at("/"));
  await page.getByText("Needs you").first().waitFor();
  await page.getByRole("link", { name: /Fix the total.*Needs a sign-in/ }).click();
  await button(banner, "Resume").click();
  await log(page).getByText("Toyon asked the agent to carry on").waitFor();
  await replies(page).getByText("Afterwards").waitFor();
  await banner.waitFor({ state: "detached" });
  assert.equal(await log(page).getByText("You were paused").count(), 0);
});
