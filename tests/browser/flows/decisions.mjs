// What the transcript itself asks a person to decide: a refused connection, a rewind, and new chats.
import assert from "node:assert/strict";
import { api, startChat, untilState } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive, send } from "../drive.mjs";
import { addNotes, gate, log, logged, openChat, release } from "../talk.mjs";

const chats = [
  { title: "Add a discount field", prompt: "Add a discount to the cart, between 0 and 1.", after: "this" },
  { title: "Show the discount", prompt: "Show it beside the total.", after: "Add a discount field" },
  { title: "Translate the cart", prompt: "Move its words to a catalogue." },
];
const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "propose_chats", arguments: { chats } } };
const headers = "-H 'content-type: application/json' -H 'accept: application/json, text/event-stream'";
const PROPOSE = `RUN: curl -s ${headers} 127.0.0.1:20998/mcp -d '${JSON.stringify(call)}'`;
const REACH_OUT = `${gate("out")}; curl -s --noproxy '' http://registry.example.test/ http://cdn.example.test/`;

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", REACH_OUT);
  await openChat(page, chat);
  const dialog = page.getByRole("dialog");

  // A refusal can otherwise be logged before the tool call that led to it, which then stands between the two.
  await log(page)
    .getByText(/^until /)
    .waitFor();
  await release(chat, "out");
  await log(page).getByText("Blocked 2 connections").click();
  await button(page, "Allow registry.example.test:80").click();
  const [{ allow }] = await logged(chat, "outbound_refused");
  await dialog.getByText(`This adds ${allow.join(", ")} to the project’s allowlist`).waitFor();
  await button(dialog, "Allow").click();
  await log(page).getByText("registry.example.test:80 · Now allowed").waitFor();
  await button(page, "Allow cdn.example.test:80").waitFor();
  assert.deepEqual((await logged(chat, "outbound_allowed"))[0].allow, allow);

  await send(page, "RUN: echo Second > README.md");
  await button(page, "Turn 2").waitFor();
  await untilState(chat, "idle");
  const readme = async () => (await api("GET", `/chats/${chat}/file?path=README.md`)).text;
  await api("POST", `/chats/${chat}/rewind`, { turn: 1 });
  await log(page).getByText("Turn 2 · Undone").waitFor();
  assert.equal(await log(page).getByText("Undone").count(), 1);
  await checkAccessibility(page);
  await button(page, "Undo the rewind").click();
  await log(page).getByText("undid the rewind").waitFor();
  assert.equal(await log(page).getByText("Undone").count(), 0);
  assert.equal(await readme(), "Second\n");

  // A chat that comes after another goes with it, both ways.
  await send(page, PROPOSE);
  const proposal = page.getByRole("region", { name: /3 new chats/ });
  const tick = (place) => proposal.getByRole("checkbox", { name: chats[place].title });
  await tick(0).uncheck();
  await button(proposal, "Start 1 chat").waitFor();
  await tick(1).check();
  await tick(2).uncheck();
  await checkAccessibility(page);
  await button(proposal, "Start 2 chats").click();
  await proposal.getByLabel("Not started").waitFor();
  await proposal.getByRole("link", { name: "Show the discount" }).click();
  const banner = page.getByRole("region", { name: "Paused" });
  await banner.getByRole("link", { name: "Add a discount field" }).waitFor();
  await button(banner, "Start now").click();
  await log(page).getByText("Turn 1").waitFor();
});
