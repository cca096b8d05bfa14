// An admin invites a member, who pairs a phone and lands a change from it, and is then removed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { eventually } from "../arrange.mjs";
import { DESK, PHONE, at, button, checkAccessibility, drive, land, send } from "../drive.mjs";
import { choose, heading } from "../shell.mjs";
import { addNotes, replies } from "../talk.mjs";

const dialog = (page) => page.getByRole("dialog");
const shownLink = (page) =>
  dialog(page)
    .getByText(/^http\S+#/)
    .innerText();
const words = (page) => page.getByRole("status", { name: "Words" }).innerText();
const offlineCopies = (page) =>
  page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open("toyon-offline"));
    return result(database.transaction("answers").objectStore("answers").count());
  });

await drive(DESK, async (admin, { newBrowser }) => {
  const { location } = await addNotes();
  await admin.goto(at("/admin/people"));
  await button(admin, "Invite").click();
  await dialog(admin).getByLabel("Name").fill("Ada");
  await dialog(admin).getByLabel("Chosen ones").check();
  await dialog(admin).getByLabel("notes").check();
  await checkAccessibility(admin);
  await button(admin, "Make the link").click();
  const invitation = await shownLink(admin);
  await button(admin, "Done").click();

  const desk = await newBrowser(DESK, invitation);
  await desk.getByText(/invites you to .* as a member/).waitFor();
  assert.equal(desk.url(), at("/"));
  await desk.getByLabel("Email").fill("ada@example.com");
  await checkAccessibility(desk);
  await button(desk, "Join").click();
  await button(desk, "Not now").click();

  await desk.getByRole("link", { name: "Settings" }).click();
  await button(desk, "Pair a phone").click();
  const phone = await newBrowser(PHONE, await shownLink(desk));
  assert.match(await words(phone), /^\w+ \w+ \w+$/);
  assert.equal(await words(desk), await words(phone));
  await checkAccessibility(phone);
  await checkAccessibility(desk);
  await button(desk, "They match").click();

  await button(phone, "Add one").waitFor();
  await phone.getByLabel("Agent", { exact: true }).selectOption("scripted");
  await send(phone, "RUN: echo Hello > ada.txt\nSAY: Written");
  await replies(phone).getByText("Written").waitFor();
  await land(phone, "Say hello");
  const git = (...args) => execFileSync("git", args, { cwd: location, encoding: "utf8" }).trim();
  await eventually(() => git("log", "-1", "--format=%s", "main") === "Say hello");
  assert.equal(git("log", "-1", "--format=%an <%ae>", "main"), "Ada <ada@example.com>");
  assert.equal(git("show", "main:ada.txt"), "Hello");

  await admin.reload();
  await admin.getByText("Member · notes · seen").waitFor();
  assert.ok((await offlineCopies(phone)) > 0);
  await choose(admin, "Ada: actions", "Remove");
  await button(dialog(admin), "Remove").click();
  for (const page of [desk, phone]) {
    await heading(page, "Sign in to Toyon").waitFor();
    await eventually(async () => (await offlineCopies(page)) === 0);
  }
  await button(admin, "Restore Ada").waitFor();
  await checkAccessibility(admin);

  // An app on a Home Screen can only be given a link by pasting.
  await phone.getByLabel("Token").fill(invitation);
  await button(phone, "Sign in").click();
  await phone.getByText("This invitation was already used").waitFor();
});
