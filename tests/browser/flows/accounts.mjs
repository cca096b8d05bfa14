// Signing in with a key, what it then costs, budgets, and the rest of what an admin sets.
import assert from "node:assert/strict";
import { addAgents, startStandIn } from "../accounts.mjs";
import { addProject, api, eventually, untilState } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive } from "../drive.mjs";
import { choose, say } from "../shell.mjs";

const [FIRST_KEY, KEY] = ["made-up-key-first-1111", "made-up-key-second-2222"];
const REQUEST = { model: "claude-sonnet-5", stream: true, messages: [{ role: "user", content: "STREAM: 2000" }] };
const accounts = async () => (await api("GET", "/providers")).find(({ id }) => id === "anthropic").accounts;

await drive(SIZE, async (page) => {
  const field = (name) => page.getByRole("textbox", { name, exact: true });
  const dialog = page.getByRole("dialog");
  async function confirm(name) {
    await button(dialog, name).click();
    await dialog.waitFor({ state: "detached" });
  }
  const models = await startStandIn("model-server", "--require-key", KEY);
  addAgents({ keyed: { providers: { anthropic: { key: {} } } } });
  await addProject("notes", { files: { "notes.md": "Notes\n" } });

  // The form asks for a key, and keeps the message meanwhile.
  await page.goto(at("/new?agent=keyed"));
  await field("Message").fill("Tidy the notes\nSAY: Done");
  assert.ok(await button(page, "Send").isDisabled());
  await field("Anthropic API key").fill("not a key");
  await button(page, "Sign in").click();
  await page.getByRole("alert").getByText("That is not a key").waitFor();
  await checkAccessibility(page);
  await field("Anthropic API key").fill(FIRST_KEY);
  await button(page, "Sign in").click();
  await button(page, "Send").click();
  await page.waitForURL(/chats/);
  const chat = new URL(page.url()).pathname.split("/")[2];
  await page.getByRole("log").getByText("Done", { exact: true }).waitFor();
  assert.ok(!(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).includes(FIRST_KEY));

  // Settings replace it, share it and remove it.
  await api("PUT", "/own-files", { files: [{ path: ".claude/CLAUDE.md", base64: "SGk=", executable: false }] });
  await page.goto(at("/settings"));
  const row = (text) =>
    page.getByRole("list", { name: "Anthropic accounts" }).getByRole("listitem").filter({ hasText: text });
  await row(/Your key …1111\s*Pays for/).waitFor();
  await choose(page, "Your key: actions", "Replace");
  await field("Anthropic API key").fill(KEY);
  await field("Base URL").fill(models);
  await checkAccessibility(page);
  await confirm("Sign in");
  await choose(page, "Your key: actions", "Share with everyone");
  await confirm("Share");
  await row(/Shared key …2222\s*Pays for those with no/).waitFor();
  await checkAccessibility(page);
  await choose(page, "Your key: actions", "Remove");
  await confirm("Remove");
  await row(/Shared key …2222\s*Pays for Claude Code/).waitFor();
  assert.deepEqual(await accounts(), [{ slot: "shared", ending: "2222", base_url: models }]);

  await say(chat, `RUN: curl -sN 127.0.0.1:20998/anthropic/v1/messages -d '${JSON.stringify(REQUEST)}' >/dev/null`);
  await eventually(async () => (await api("GET", `/chats/${chat}/usage`)).total.output_tokens === 2000);
  await untilState(chat, "idle");

  await page.reload();
  const usage = page.getByRole("region", { name: "Usage" });
  await usage.getByText(/^2\.1K tokens · \$0\.0\d · no limit$/).waitFor();
  await usage.getByRole("button", { name: "Set budget" }).click();
  await field("Tokens").fill("21k");
  await confirm("Save");
  await usage.getByText("10% of 21K tokens").waitFor();

  const own = page.getByRole("region", { name: "Your own configuration" });
  await button(own, "Show").click();
  await own.getByText("~/.claude/CLAUDE.md").waitFor();
  await checkAccessibility(page);
  await button(own, "Remove").click();
  await confirm("Remove");
  await own.getByText("Nothing is imported").waitFor();

  // A chat's own budget. A mistyped amount must not become no limit.
  const budget = async () => (await api("GET", `/chats/${chat}/usage`)).budget;
  await page.goto(at(`/chats/${chat}`));
  await choose(page, "Chat actions", "Usage and budget");
  await button(dialog, "Set budget").click();
  await field("US dollars").fill("five");
  await button(dialog, "Save").click();
  await dialog.getByRole("alert").getByText("“five” is not an amount").waitFor();
  await checkAccessibility(page);
  await field("US dollars").fill("0.50");
  await confirm("Save");
  assert.deepEqual(await budget(), { usd: 0.5, tokens: null });
  await choose(page, "Chat actions", "Usage and budget");
  await dialog.getByText(/^\d+% of \$0\.50$/).waitFor();
  await dialog.getByRole("row", { name: /^2 100 0 2K \$0\.0\d$/ }).waitFor();
  await checkAccessibility(page);
  await button(dialog, "Set budget").click();
  await field("US dollars").clear();
  await confirm("Save");
  assert.deepEqual(await budget(), { usd: null, tokens: null });

  // Outbound rules.
  await page.goto(at("/projects"));
  await button(page, "Network access for notes: Public").click();
  await dialog.getByRole("radio", { name: /^Allowlist/ }).check();
  await field("Entries, one a line").fill("https://example.com/a path");
  await button(dialog, "Save").click();
  await dialog.getByRole("alert").waitFor();
  await checkAccessibility(page);
  await field("Entries, one a line").fill("api.example.com\n\n *.Example.org \n");
  await confirm("Save");
  await button(page, "Network access for notes: Allowlist").waitFor();
  const [{ outbound }] = await api("GET", "/projects");
  assert.deepEqual(outbound, { access: "allowlist", allow: ["*.example.org", "api.example.com"] });
});
