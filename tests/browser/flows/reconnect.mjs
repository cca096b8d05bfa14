import assert from "node:assert/strict";
import { api, eventually } from "../arrange.mjs";
import { SIZE, ask, checkAccessibility, drive, send } from "../drive.mjs";
import { arrangeChat, heading, hint, say, setHidden, untilTitle } from "../shell.mjs";
import { addNotes, logged, openChat, replies } from "../talk.mjs";

await drive(SIZE, async (page, { anotherDevice }) => {
  await addNotes();
  const chat = await arrangeChat("Steady", "SAY: One");
  const said = async () => (await replies(page).allInnerTexts()).map((text) => text.trim());

  // The sockets that are open when `generation` moves on go dead, with no word to either end.
  let generation = 0;
  await page.routeWebSocket(/\/api\//, (socket) => {
    const born = generation;
    socket.connectToServer().onMessage((message) => born === generation && socket.send(message));
  });
  await openChat(page, chat);
  await say(chat, "SAY: Two");
  await replies(page).getByText("Two").waitFor();
  await page.evaluate(() => {
    const look = () => (window.sawHint ||= /Offline|Reconnecting/.test(document.body.textContent));
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
  });

  generation++;
  await setHidden(page, true);
  for (const word of ["Three", "Four"]) await say(chat, `SAY: ${word}`);
  await eventually(async () => (await logged(chat, "turn_ended")).length === 4);
  assert.deepEqual(await said(), ["One", "Two"]);
  await setHidden(page, false);
  await replies(page).getByText("Four").waitFor();
  assert.deepEqual(await said(), ["One", "Two", "Three", "Four"]);
  assert.equal(await page.evaluate(() => window.sawHint), false);

  // The title of a hidden tab is how a person at a desk learns that they are needed.
  const { title } = await api("GET", `/chats/${chat}`);
  await untilTitle(page, `${title} · Toyon`);
  await setHidden(page, true);
  await arrangeChat("Another", "ASK: May I?", "waiting");
  await untilTitle(page, `(1) ${title} · Toyon`);
  await setHidden(page, false);

  await ask("kill the server");
  await hint(page).getByText("Reconnecting").waitFor();
  await checkAccessibility(page);
  await ask("start the server");
  await hint(page).waitFor({ state: "hidden" });
  await send(page, "SAY: Five");
  await replies(page).getByText("Five").waitFor();
  assert.deepEqual(await said(), ["One", "Two", "Three", "Four", "Five"]);

  // A refused socket gives no reason, yet a revoked device must not wait for ever.
  const other = await anotherDevice(SIZE);
  await openChat(other, chat);
  await other.evaluate(async () => {
    const headers = { authorization: `Bearer ${localStorage.getItem("toyon.token")}` };
    await fetch("/api/v1/sign-out", { method: "POST", headers });
  });
  await heading(other, "Sign in to Toyon").waitFor();
  await other.getByText("You were signed out").waitFor();
  await api("PUT", `/chats/${chat}/title`, { title: "Still here" });
  await heading(page, "Still here").waitFor();
});
