// One browser in the hands of one person after another, and what each may do in somebody else's chat.
import assert from "node:assert/strict";
import { api, eventually, startChat, untilState } from "../arrange.mjs";
import { diffOf, showView } from "../code.mjs";
import { SIZE, at, button, checkAccessibility, drive } from "../drive.mjs";
import { heading } from "../shell.mjs";
import { addNotes, input, openChat } from "../talk.mjs";

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", "RUN: echo More >> README.md");
  await untilState(chat, "idle");

  async function switchTo(role) {
    const { token } = await api("POST", "/users", { name: role, role });
    await page.goto(at("/settings"));
    await button(page, "Sign out").click();
    await page.getByLabel("Token").fill(token);
    await Promise.all([page.waitForEvent("load"), button(page, "Sign in").click()]);
    await page.getByText(`Signed in as a ${role}.`).waitFor();
  }

  async function expectOnlyToWatch() {
    await openChat(page, chat);
    await page.getByText("but not steer it").waitFor();
    await checkAccessibility(page);
    await showView(page, "Changes");
    await diffOf(page, "README.md").getByText("More").waitFor();
    assert.equal(await page.getByRole("button", { name: /^(Land|Discard changes|Comment on .*)$/ }).count(), 0);
    assert.equal(await page.getByRole("tab", { name: "Terminal" }).count(), 0);
  }

  // Somebody else's link asks first.
  const { token } = await api("POST", "/users", { name: "Ada", role: "member" });
  const made = await api("POST", "/sign-in-links", undefined, token);
  await page.goto(at("/settings"));
  await page.getByText("Signed in as an admin.").waitFor();
  const asked = page.waitForEvent("dialog");
  await page.evaluate((hash) => (location.hash = hash), new URL(made.url).hash);
  assert.match((await asked).message(), /signs you in as Ada/);
  await (await asked).dismiss();
  await page.reload();
  await page.getByText("Signed in as an admin.").waitFor();

  // A second tab holds a draft that the server has not heard of.
  await page.goto(at("/projects"));
  await page.getByRole("textbox", { name: "What to build" }).fill("A private app");
  const tab = await page.context().newPage();
  await tab.route("**/draft", (route) => route.abort());
  await tab.goto(at("/new"));
  await input(tab).fill("A private thought");

  await Promise.all([tab.waitForEvent("load"), switchTo("member")]);
  await heading(tab, "What should change in notes?").waitFor();
  assert.equal(await input(tab).inputValue(), "");
  await eventually(async () => !(await tab.evaluate(() => JSON.stringify(localStorage))).includes("private"));
  await tab.close();
  await expectOnlyToWatch();

  await switchTo("viewer");
  await expectOnlyToWatch();
  await page.goto(at("/projects"));
  await page.getByTitle("Chats in notes").click();
  await button(page, "Filter chats: notes").waitFor();
});
