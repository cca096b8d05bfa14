// Triggers, and what an admin oversees: the load, the spend and the audit log.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { addAgents, startStandIn } from "../accounts.mjs";
import { api, eventually } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive } from "../drive.mjs";
import { choose } from "../shell.mjs";
import { addNotes } from "../talk.mjs";

const KEY = "made-up-key-1111";
const REQUEST = { model: "claude-sonnet-5", stream: true, messages: [{ role: "user", content: "STREAM: 2000" }] };
const SPEND = `RUN: curl -sN 127.0.0.1:20998/anthropic/v1/messages -d '${JSON.stringify(REQUEST)}' >/dev/null`;

await drive({ ...SIZE, timezoneId: "Europe/Paris" }, async (page) => {
  const dialog = page.getByRole("dialog");
  const triggers = page.getByRole("list", { name: "Triggers" });
  const showTab = (name) => page.getByRole("navigation", { name: "Admin" }).getByRole("link", { name }).click();
  const pick = (name, label) => page.getByRole("combobox", { name, exact: true }).selectOption({ label });
  async function exported() {
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export CSV").click()]);
    return readFileSync(await download.path(), "utf8")
      .trim()
      .split("\n");
  }
  async function fillTrigger(name, text) {
    await button(page, "Add a trigger").click();
    await dialog.getByRole("textbox", { name: "Name" }).fill(name);
    await dialog.getByRole("textbox", { name: "first message" }).fill(text);
    await dialog.getByRole("combobox", { name: "Agent" }).selectOption("keyed");
  }
  addAgents({ keyed: { providers: { anthropic: { key: {} } } } });
  const models = await startStandIn("model-server", "--require-key", KEY);
  await api("POST", "/providers/anthropic/accounts", { key: KEY, base_url: models });
  await addNotes();

  // A schedule is in the browser's time zone. Run by hand, its chat spends something.
  await page.goto(at("/triggers"));
  await fillTrigger("<b>Tidy</b>", SPEND);
  await pick("When", "Custom (cron)");
  await dialog.getByRole("textbox", { name: "Cron" }).fill("often");
  await button(dialog, "Add").click();
  await dialog.getByRole("alert").waitFor();
  await checkAccessibility(page);
  await pick("When", "Mondays at 09:00");
  await button(dialog, "Add").click();
  await triggers.getByText("Mondays at 09:00, Europe/Paris").waitFor();
  await choose(page, "<b>Tidy</b>: actions", "Pause");
  await triggers.getByText("Paused").waitFor();
  await choose(page, "<b>Tidy</b>: actions", "Run now");
  const chat = await triggers.getByRole("link").getAttribute("href");

  // A webhook takes what is signed with the secret that was shown.
  await fillTrigger("Alerts", "SAY: Looking");
  await dialog.getByRole("radio", { name: "By a webhook" }).check();
  await button(dialog, "Add").click();
  await button(page, "Copy the secret").waitFor();
  const [url, secret] = await dialog.locator(".copyable code").allTextContents();
  const signature = `sha256=${createHmac("sha256", secret).update("{}").digest("hex")}`;
  const answer = await page.evaluate(
    async ([to, signed]) =>
      (await fetch(to, { method: "POST", body: "{}", headers: { "x-hub-signature-256": signed } })).json(),
    [url, signature],
  );
  assert.ok(answer.chat, answer.error);
  await button(dialog, "Done").click();
  await choose(page, "Alerts: actions", "Remove");
  await button(dialog, "Remove").click();
  await triggers.getByText("Alerts").waitFor({ state: "detached" });

  await page.goto(at("/admin/load"));
  await page.getByRole("region", { name: "Memory" }).getByText(/\d+%/).waitFor();
  await page.getByRole("table").locator(`a[href="${chat}"]`).waitFor();
  await page.getByRole("row", { name: /^RUN: curl.* \d+\.\d\d \d+ MB \d+ MB$/ }).waitFor();
  await checkAccessibility(page);

  await eventually(async () => (await api("GET", `${chat}/usage`)).total.output_tokens === 2000);
  await showTab("Spend");
  await page.getByRole("radio", { name: "Model" }).check();
  await page.getByRole("row", { name: /^claude-sonnet-5 1 2(\.\d+)?K \$0\.0[1-9]$/ }).waitFor();
  assert.ok((await page.locator(".spend-plot [data-colour]").boundingBox()).height > 50);
  await checkAccessibility(page);
  assert.match((await exported())[1], /notes"?,"?claude-sonnet-5"?,"?1"?,/);

  await showTab("Audit");
  const entries = page.getByRole("list", { name: "Audit log" }).getByRole("listitem");
  await pick("Kind", "Setting");
  await page.getByRole("searchbox").fill("paused tidy");
  await eventually(async () => (await entries.count()) === 1);
  await entries.getByText("Paused the trigger <b>Tidy</b>").waitFor();
  await checkAccessibility(page);
  const [, ...lines] = await exported();
  assert.equal(lines.length, 1);
  assert.match(lines[0], /Paused the trigger/);
});
