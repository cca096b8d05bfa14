import assert from "node:assert/strict";
import { api, eventually, startChat, untilState } from "../arrange.mjs";
import { DESK, PHONE, SIZE, at, button, checkAccessibility, drive, isPhone, send } from "../drive.mjs";
import { addNotes, input, logged, openChat, replies, untilValue } from "../talk.mjs";

await drive(SIZE, async (page, { anotherDevice }) => {
  await addNotes();
  const chat = await startChat("notes", "SAY: Ready.");
  await untilState(chat, "idle");
  const other = await anotherDevice(isPhone ? DESK : PHONE);
  const untilSaved = (key, text) => eventually(async () => (await api("GET", `/chats/${key}/draft`)).text === text);

  await page.goto(at("/new"));
  await input(page).fill("An idea");
  await untilSaved("new", "An idea");
  await other.goto(at("/new"));
  await untilValue(input(other), "An idea");

  // Begun on one device and sent from the other, with both following.
  for (const device of [page, other]) await openChat(device, chat);
  await input(page).fill("SAY: Begun here");
  await untilValue(input(other), "SAY: Begun here");
  await button(other, "Send").click();
  for (const device of [page, other]) {
    await replies(device).getByText("Begun here").waitFor();
    await untilValue(input(device), "");
  }
  await untilSaved(chat, "");

  // Written on both at once, one of them cut off: neither text is lost.
  await page.route("**/draft", (route) => route.abort());
  await input(page).fill("Written offline");
  await input(other).fill("Written meanwhile");
  await untilSaved(chat, "Written meanwhile");
  await page.reload();
  await untilValue(input(page), "Written offline");
  await page.unroute("**/draft");
  await page.evaluate(() => window.dispatchEvent(new Event("online")));
  await page.getByText("From another device: Written meanwhile").waitFor();
  await checkAccessibility(page);
  await button(page, "Add it").click();
  await untilValue(input(page), "Written offline\n\nWritten meanwhile");
  await untilSaved(chat, "Written offline\n\nWritten meanwhile");

  // The message arrives, but neither the answer nor the log gets back. A device that saw it would clear the draft.
  await other.goto("about:blank");
  await page.routeWebSocket(/\/events/, () => {});
  await page.reload();
  await page.route(
    "**/messages",
    (route) =>
      route
        .fetch({ url: route.request().url().replace("toyon.localhost", "127.0.0.1") })
        .then(() => route.abort("timedout")),
    { times: 1 },
  );
  await send(page, "SAY: Only once");
  await page.getByRole("alert").getByText("did not answer").waitFor();
  await eventually(async () => (await logged(chat, "user_message")).some(({ text }) => text === "SAY: Only once"));
  assert.equal(await input(page).inputValue(), "SAY: Only once");
  await button(page, "Send").click();
  await untilValue(input(page), "");
  assert.equal((await logged(chat, "user_message")).filter(({ text }) => text === "SAY: Only once").length, 1);

  await openChat(other, chat);
  await replies(other).getByText("Only once").waitFor();

  // This device has not heard that the chat is archived.
  await untilState(chat, "idle");
  await api("POST", `/chats/${chat}/archive`);
  await other.getByText("This chat is archived").waitFor();
  await send(page, "Too late");
  await page.getByRole("alert").getByText("archived").waitFor();
  assert.equal(await input(page).inputValue(), "Too late");
});
