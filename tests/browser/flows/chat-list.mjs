// The list shows each chat's state, and what one device reads is read on the other.
import assert from "node:assert/strict";
import { api, eventually } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive } from "../drive.mjs";
import { arrangeChat, choose, entry, heading, list, say, showList, untilTitle } from "../shell.mjs";
import { addNotes } from "../talk.mjs";

await drive(SIZE, async (page, { anotherDevice }) => {
  await Promise.all([addNotes(), addNotes("shop")]);
  const [edits] = await Promise.all([
    arrangeChat("Edits <b>files</b>", "RUN: seq 3 > new.txt"),
    arrangeChat("Asks", "ASK: Drop the table", "waiting"),
    arrangeChat("Breaks", "EXIT", "failed"),
    arrangeChat("Toils", "WAIT", "working", "shop"),
  ]);
  const other = await anotherDevice(SIZE);
  const groups = async (device) => (await list(device).getByRole("heading").allTextContents()).join();
  const untilGroups = (device, expected) => eventually(async () => (await groups(device)) === expected);

  await untilGroups(page, "Needs you 3,In progress 1");
  await untilTitle(page, "(3) Toyon");
  assert.match(await list(page).getByRole("link").first().innerText(), /Asks.*Drop the table/s);
  await entry(page, /Breaks.*Unread.*Failed/).waitFor();
  await entry(page, /Edits <b>files<\/b> Ready to land, Unread.*\+3/).waitFor();
  await checkAccessibility(page);

  // A window that is not focused reads nothing.
  await page.evaluate(() => (document.hasFocus = () => false));
  await entry(page, "Edits").click();
  await heading(page, "Edits <b>files</b>").waitFor();
  assert.equal((await api("GET", `/chats/${edits}`)).unread, true);
  await page.evaluate(() => delete document.hasFocus);
  await untilGroups(other, "Needs you 2,In progress 1,Ready to land 1");
  await untilTitle(other, "(2) Toyon");

  await choose(page, "Chat actions", "Rename chat");
  await page.getByRole("textbox", { name: "Title" }).fill("Counts to three");
  await checkAccessibility(page);
  await button(page, "Rename").click();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await page.getByRole("textbox", { name: "Message", exact: true }).fill("And four");
  await entry(other, /Counts to three.*Has a draft/).waitFor();

  await showList(page);
  await entry(page, "Breaks").click();
  await untilGroups(other, "Needs you 1,In progress 1,Ready to land 1,Earlier 1");
  await say(edits, "SAY: More");
  await entry(other, /Counts to three.*Unread/).waitFor();

  await choose(page, "Chat actions", "Archive chat");
  await entry(other, "Breaks").waitFor({ state: "hidden" });
  await choose(other, "Filter chats", "Archived");
  await untilGroups(other, "Archived 1");
  await choose(page, "Chat actions", "Restore chat");
  await list(other).getByText("No archived chats").waitFor();
  await choose(other, "Filter chats", "Open");
  await choose(other, "Filter chats", "shop");
  await untilGroups(other, "In progress 1");

  await page.goto(at("/chats/missing"));
  await page.getByRole("heading", { name: "There is no such chat" }).waitFor();

  // Of a long list, only what is in view is drawn.
  const model = await api("GET", `/chats/${edits}`);
  const many = Array.from({ length: 2000 }, (_, n) => ({ ...model, id: `c${n}`, title: `Chat ${n}.`, updated_at: -n }));
  await other.routeWebSocket(/chat-updates/, (socket) => socket.send(`data: ${JSON.stringify(many)}\n\n`));
  await other.reload();
  await entry(other, "Chat 0.").hover();
  await other.mouse.wheel(0, 200_000);
  await entry(other, "Chat 1999.").waitFor();
  assert.ok((await list(other).getByRole("link").count()) < 50);
});
