// Two people in one chat, and then one browser in the hands of one person after another.
import assert from "node:assert/strict";
import { addProject, api, eventually, untilState } from "../arrange.mjs";
import { diffOf, showView } from "../code.mjs";
import { SIZE, at, button, checkAccessibility, drive, send } from "../drive.mjs";
import { choose, entry, heading, hint, setHidden, showList } from "../shell.mjs";
import { input, log, logged, openChat } from "../talk.mjs";

const ADA = "Ada &amp; Co";
const TITLE = "<b>More seeds</b>";

await drive(SIZE, async (page, { newBrowser }) => {
  const dialog = page.getByRole("dialog");
  const rules = (within) => within.getByRole("region", { name: "Rules for landing" });
  const keptOffline = (within) =>
    within.evaluate(async () => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const store = (await done(indexedDB.open("toyon-offline"))).transaction("answers").objectStore("answers");
      return JSON.stringify(await done(store.getAll()));
    });

  async function signInAs(token, role) {
    await page.goto(at("/settings"));
    await button(page, "Sign out").click();
    await page.getByLabel("Token").fill(token);
    await Promise.all([page.waitForEvent("load"), button(page, "Sign in").click()]);
    await page.getByText(`Signed in as a ${role}.`).waitFor();
  }

  async function expectOnlyToWatch(watcher, line) {
    await openChat(watcher, chat);
    await watcher.getByText("but not steer it").waitFor();
    await showView(watcher, "Changes");
    await diffOf(watcher, "README.md").getByText(line).waitFor();
    assert.equal(await watcher.getByRole("button", { name: /^(Land|Discard changes|Comment on .*)$/ }).count(), 0);
    assert.equal(await watcher.getByRole("tab", { name: "Terminal" }).count(), 0);
  }

  async function share(way) {
    await choose(page, "Chat actions", "Share chat");
    await dialog.getByRole("radio", { name: way }).check();
  }

  async function tickAndSave(name) {
    await dialog.getByRole("checkbox", { name }).check();
    await button(dialog, "Save").click();
    await dialog.waitFor({ state: "detached" });
  }

  await addProject("seeds", { fixture: "strict-site" });
  const message = { text: `${TITLE}\nRUN: echo More >> README.md` };
  const { chat } = await api("POST", "/chats", { project: "seeds", agent: "scripted", message });
  const { token } = await api("POST", "/users", { name: ADA, role: "member" });
  const linkForAda = async () => new URL((await api("POST", "/sign-in-links", undefined, token)).url).hash;
  const owner = (await api("GET", "/me")).name;
  const ada = await newBrowser(SIZE, at(await linkForAda()));
  await entry(ada, TITLE).waitFor();

  await page.goto(at("/projects"));
  await button(page, "People of seeds").click();
  await tickAndSave("A second person approves");

  // She is seen to watch only while the chat is on her screen.
  await untilState(chat, "idle");
  await Promise.all([openChat(page, chat), expectOnlyToWatch(ada, "More")]);
  const watching = button(page, `${ADA} is watching`);
  await watching.waitFor();
  await setHidden(ada, true);
  await watching.waitFor({ state: "detached" });
  await setHidden(ada, false);

  // Once it is private, it leaves her screen, her list and her browser.
  assert.ok((await keptOffline(ada)).includes(TITLE));
  await share("People");
  await checkAccessibility(page);
  await tickAndSave("Private");
  await ada.getByText("no longer shared with you").waitFor();
  await eventually(async () => !(await keptOffline(ada)).includes(TITLE));
  await ada.getByRole("link", { name: "Back to chats" }).click();
  assert.equal((await entry(ada, TITLE).count()) + (await hint(ada).count()), 0);

  // Invited, she drives it, and is told who pays.
  await share("People");
  await tickAndSave(ADA);
  await entry(ada, /More seeds.*Private/).click();
  await ada.getByText(`${owner}’s account pays`).waitFor();
  await send(ada, "RUN: echo Again >> README.md\nSAY: Added");
  await log(page).locator(".message", { hasText: "Again" }).getByText(ADA).waitFor();
  await log(page).getByText("Added", { exact: true }).waitFor();

  // Her approval reaches the open sheet, and lets somebody else land.
  await untilState(chat, "idle");
  await Promise.all([showView(page, "Changes"), showView(ada, "Changes")]);
  await button(page, "Land").click();
  await dialog.getByText("Somebody else must first approve").waitFor();
  assert.ok(await button(dialog, "Land").isDisabled());
  await diffOf(ada, "README.md").getByText("Again").waitFor();
  await button(rules(ada), "Approve").click();
  await button(dialog, "Land").click();
  await log(page).getByText(`${ADA} approved the changes`).waitFor();
  await log(page).getByText("Landed on main").waitFor();

  // A link shows the page to a stranger, until it is revoked.
  await share("Preview link");
  await dialog.getByText("A dev server exposes source").waitFor();
  await button(dialog, "Make a link").click();
  const link = await dialog.locator(".copyable code").textContent();
  const stranger = await newBrowser(SIZE, link);
  await stranger.getByRole("heading", { name: "Seeds for spring" }).waitFor();
  await button(dialog, "Revoke").click();
  await button(dialog, "Revoke").waitFor({ state: "detached" });
  await stranger.goto(link);
  await stranger.getByText("expired or was revoked").waitFor();

  // She takes it over, and can then share it herself. First the chat has to take in the trunk that it landed on.
  const [landed] = await logged(chat, "landed");
  await eventually(async () => (await logged(chat, "synced")).some(({ seq }) => seq > landed.seq));
  await dialog.getByRole("radio", { name: "Hand over" }).check();
  await dialog.getByRole("combobox", { name: "New owner" }).selectOption({ label: ADA });
  await button(dialog, "Offer it").click();
  await showList(ada);
  await entry(ada, "Offered to you").click();
  await button(ada, "Take it over").click();
  await log(ada).getByText(`${ADA} took this chat over from ${owner}`).waitFor();
  await page.getByText(`You are driving ${ADA}’s chat`).waitFor();
  await choose(ada, "Chat actions", "Share chat");
  await ada.getByRole("checkbox", { name: "Private" }).uncheck();
  await button(ada, "Save").click();
  await button(ada, "Save").waitFor({ state: "detached" });
  await api("POST", `/chats/${chat}/messages`, { text: "RUN: echo Most >> README.md" });

  // Somebody else's link asks first.
  await page.goto(at("/settings"));
  await page.getByText("Signed in as an admin.").waitFor();
  const asked = page.waitForEvent("dialog");
  await page.evaluate((hash) => (location.hash = hash), await linkForAda());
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

  await Promise.all([tab.waitForEvent("load"), signInAs(token, "member")]);
  await heading(tab, "What should change in seeds?").waitFor();
  assert.equal(await input(tab).inputValue(), "");
  await eventually(async () => !(await tab.evaluate(() => JSON.stringify(localStorage))).includes("private"));
  await tab.close();

  await signInAs((await api("POST", "/users", { name: "Vic", role: "viewer" })).token, "viewer");
  await expectOnlyToWatch(page, "Most");
  await checkAccessibility(page);
  await page.goto(at("/projects"));
  await page.getByTitle("Chats in seeds").click();
  await button(page, "Filter chats: seeds").waitFor();
});
