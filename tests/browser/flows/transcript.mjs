import assert from "node:assert/strict";
import { api, eventually, startChat, untilState } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive, send } from "../drive.mjs";
import { addNotes, gate, log, openChat, release, replies, step, toolCall } from "../talk.mjs";

const CODE = "const total = 2;";
const REPLY = [
  "Fixed in `src/App.jsx:2`, not in `src/Missing.jsx`.",
  `\`\`\`js\n${CODE}\n\`\`\``,
  "| Basket | Total |\n|---|--:|\n| Mugs | 24 |",
  "- [x] Multiply\n- [ ] Test",
  "<script>window.ran = true</script>",
  "<img src=/probe-html.png> \u001b[31mred\u001b[0m ![chart](https://example.com/probe.png) [press](javascript:window.ran=true)",
].join("\n\n");
const inTask = { _meta: { agent: { parentToolUseId: "task" } } };
const edit = { type: "diff", path: "src/App.jsx", oldText: "<h1>Before</h1>\n", newText: "<h1>After</h1>\n" };
const entries = [
  { content: "Read the code", status: "completed" },
  { content: "Change the heading", status: "in_progress" },
];
const WORK = [
  step("UPDATE", {
    sessionUpdate: "agent_thought_chunk",
    content: { type: "text", text: "Where is it?\n\nIn the app." },
  }),
  step("UPDATE", { sessionUpdate: "plan", entries }),
  toolCall("a", "read", "Read README.md"),
  toolCall("b", "read", "Read src/App.jsx"),
  toolCall("task", "think", "Find other headings"),
  toolCall("inner", "execute", "grep -r h1", inTask),
  toolCall("edit", "edit", "Edit src/App.jsx", { content: [edit] }),
  toolCall("endless", "fetch", "Fetch the docs", { status: "in_progress" }),
  "RUN: sed -i s/Before/After/ src/App.jsx; echo $((6 * 7)) passed",
  step("MARKDOWN", REPLY),
  gate("seen"),
];

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", "SAY: Ready.");
  await untilState(chat, "idle");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  // A live region can be read back, and what `ariaNotify` said cannot.
  await page.addInitScript(() => delete Element.prototype.ariaNotify);
  const probes = [];
  await page.route(/probe.*\.png/, (route) => probes.push(route.request().url()) && route.abort());
  await openChat(page, chat);
  const announced = page.locator("[data-announcer]");
  const summary = (text) => log(page).locator("summary").filter({ hasText: text });
  const reply = replies(page).last();

  // While the turn runs, its plan is at hand and a screen reader is left in peace.
  await send(page, WORK.join("\n"));
  await page.getByRole("region", { name: "Plan" }).getByText("Change the heading").waitFor();
  await reply.getByText("press").waitFor();
  await summary("Fetch the docs").getByText("running").waitFor();
  assert.equal(await announced.textContent(), "");
  await release(chat, "seen");
  await announced.getByText("The agent finished. Fixed in src/App.jsx:2").waitFor({ state: "attached" });
  await summary("Fetch the docs").getByText("interrupted").waitFor();
  await summary("Plan · 1 of 2").waitFor();

  // Markdown is drawn, and markup is not.
  await reply.getByRole("cell", { name: "24" }).waitFor();
  assert.equal(await reply.getByRole("checkbox", { checked: true }).count(), 1);
  await reply.locator(".tok-keyword").getByText("const").waitFor();
  const text = await reply.innerText();
  assert.ok(text.includes("<script>window.ran = true</script>"));
  assert.ok(text.includes("<img src=/probe-html.png> red Image: chart press"), text);
  assert.deepEqual(await reply.getByRole("link").allInnerTexts(), ["Image: chart"]);
  assert.deepEqual([probes, await page.evaluate(() => window.ran)], [[], undefined]);
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await button(reply, "Copy the code").click();
  await eventually(async () => (await clipboard()) === CODE);
  await button(page, "Copy the reply").last().click();
  await eventually(async () => (await clipboard()) === REPLY);

  // Steps open.
  assert.equal(await summary(/grep -r h1|Read README/).count(), 0);
  for (const [title, inside] of [
    ["Thinking", "In the app."],
    ["2 reads", "Read README.md"],
    ["Find other headings", "grep -r h1"],
    ["Edit src/App.jsx", "<h1>After</h1>"],
    ["sed -i", "42 passed"],
  ]) {
    await summary(title).click();
    await summary(title).locator("..").getByText(inside).waitFor();
  }
  await checkAccessibility(page);

  // Files and changes are a press away.
  await button(reply, "src/App.jsx:2").click();
  await page.waitForURL(/\/files\?path=src%2FApp.jsx&line=2$/);
  await page.goBack();
  assert.equal(await button(reply, "src/Missing.jsx").count(), 0);
  await log(page)
    .getByRole("button", { name: /^1 file changed/ })
    .click();
  await page.waitForURL(/\/changes\?turn=2$/);
  await page.goBack();

  // Going back to a turn, here and in a new chat.
  const heading = async (id) => /<h1>(\w+)/.exec((await api("GET", `/chats/${id}/file?path=src/App.jsx`)).text)[1];
  await button(page, "Turn 1").click();
  await page.getByRole("menuitem", { name: "Rewind to here" }).click();
  await button(page.getByRole("dialog"), "Rewind").click();
  await log(page).getByText("to the end of turn 1").waitFor();
  assert.equal(await heading(chat), "Before");
  await button(page, "Turn 2").click();
  await page.getByRole("menuitem", { name: "Fork from here" }).click();
  await log(page).getByText("Forked from").waitFor();
  assert.notEqual(page.url(), at(`/chats/${chat}`));
  const fork = page.url().split("/").pop();
  assert.equal(await heading(fork), "After");

  const { checkpoint: seen } = await api("GET", `/chats/${fork}/diff`);
  await api("POST", `/chats/${fork}/revert`, { paths: ["src/App.jsx"], seen });
  await log(page).getByText("discarded changes to src/App.jsx").waitFor();
});
