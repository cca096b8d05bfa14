import assert from "node:assert/strict";
import { api, eventually, startChat } from "../arrange.mjs";
import { SIZE, button, drive } from "../drive.mjs";
import { addNotes, log, openChat, replies, rowInView, scrollBy, topOf } from "../talk.mjs";

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", "TOOLS: 60\nSTREAM: 1000000 10");
  let arrived = 0;
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => (arrived += payload.split('"seq"').length - 1)),
  );
  async function untilMoreArrive(count) {
    const target = arrived + count;
    await eventually(() => arrived >= target);
  }
  const isAtEnd = () => log(page).evaluate((view) => view.scrollHeight - view.scrollTop - view.clientHeight < 2);
  const selected = () => page.evaluate(() => getSelection().toString());
  await openChat(page, chat);
  const growing = replies(page).last();
  await growing.getByText("0 1 2 3").waitFor();
  await untilMoreArrive(60);
  await eventually(isAtEnd);

  // A selection in the very paragraph that grows.
  await growing
    .locator("p")
    .evaluate(({ firstChild }) => getSelection().setBaseAndExtent(firstChild, 2, firstChild, 7));
  await untilMoreArrive(10);
  const [top, length] = [await topOf(growing), (await growing.innerText()).length];
  await untilMoreArrive(60);
  assert.deepEqual([await selected(), await topOf(growing)], ["1 2 3", top]);
  await page.evaluate(() => getSelection().removeAllRanges());
  await eventually(async () => (await growing.innerText()).length > length + 100);

  // Scrolled up, while more comes than the page will hold.
  await api("POST", `/chats/${chat}/stop`);
  await log(page).getByText("Stopped").waitFor();
  await api("POST", `/chats/${chat}/messages`, { text: "WORK: 600 1000" });
  await replies(page).getByText("Round 4", { exact: true }).waitFor();
  await scrollBy(page, -500);
  await button(page, "Jump to the latest").waitFor();
  const row = await rowInView(page);
  const place = await topOf(row);
  await api("POST", `/chats/${chat}/stop`);
  await api("POST", `/chats/${chat}/messages`, { text: "TOOLS: 600\nSAY: The end." });
  await button(page, "Show later").waitFor();
  await button(page, "Stop").waitFor({ state: "detached" });
  assert.equal(await topOf(row), place);

  await button(page, "Jump to the latest").click();
  await replies(page).getByText("The end.").waitFor();
  await eventually(isAtEnd);
});
