// Signing in with a plan, and the ways that each agent is offered. No chat is started.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { startStandIn } from "../accounts.mjs";
import { addProject, api } from "../arrange.mjs";
import { SIZE, ask, at, button, checkAccessibility, drive } from "../drive.mjs";

await drive(SIZE, async (page) => {
  await page.getByRole("heading", { name: "Welcome to Toyon" }).waitFor();
  await page.getByRole("option", { name: "Codex" }).waitFor({ state: "attached" });
  const plans = await startStandIn("plan-server");
  const config = `${process.env.HOME}/.toyon/config.toml`;
  await ask("kill the server");
  writeFileSync(config, `plans.openai = { issuer = "${plans}", url = "${plans}" }\n${readFileSync(config, "utf8")}`);
  await ask("start the server");

  const form = page.getByRole("region", { name: "Sign in to use" });
  const select = (name, value) => page.getByRole("combobox", { name, exact: true }).selectOption(value);
  await select("Agent", "claude");
  await page.getByRole("textbox", { name: "What to build" }).fill("A page for a choir");
  await form.getByRole("textbox", { name: "Anthropic API key" }).waitFor();
  await checkAccessibility(page);

  await addProject("notes", { files: { "notes.md": "Notes\n" } });
  await page.goto(at("/new?agent=gemini"));
  await form.getByText("has to go into the container").waitFor();

  await select("Agent", "opencode");
  await select("Provider", "anthropic");
  await form.getByRole("textbox", { name: "Anthropic API key" }).fill("made-up-key");
  assert.equal(await form.getByRole("radio").count(), 0, "a plan serves only its provider's own agent");
  await select("Provider", "deepseek");
  assert.equal(await form.getByRole("textbox", { name: "DeepSeek API key" }).inputValue(), "");

  await select("Agent", "claude");
  await form.getByRole("radio", { name: "Claude plan" }).check();
  await form.getByText("claude setup-token").waitFor();
  await form.getByRole("textbox", { name: "Claude plan token" }).fill("sk-ant-oat01-made-up-plan-token");
  await button(form, "Sign in").click();
  await form.waitFor({ state: "detached" });

  await select("Agent", "codex");
  await form.getByRole("radio", { name: "ChatGPT plan" }).check();
  await button(form, "Get a code").click();
  await form.getByText("ABCD-1234").waitFor();

  // The stand-in's code would take 15 minutes to expire.
  await page.route("**/api/v1/providers", async (route) => {
    const json = await api("GET", "/providers");
    json.find(({ id }) => id === "openai").device_code.error = "The code expired. Start again.";
    await route.fulfill({ json });
  });
  await form.getByRole("alert").getByText("The code expired").waitFor();
  await page.unrouteAll({ behavior: "wait" });
  await button(form, "Get a new code").click();
  await form.getByText("ABCD-1234").waitFor();

  // A phone may drop the app while the code is being entered elsewhere.
  await page.reload();
  const link = form.getByRole("link", { name: "Enter it at OpenAI" });
  assert.equal(await link.getAttribute("href"), `${plans}/codex/device`);
  await checkAccessibility(page);
  await fetch(`${plans}/test/approve`, { method: "POST" });
  await form.waitFor({ state: "detached" });

  await page.goto(at("/settings"));
  await page.getByText(/^Claude plan\s*Pays for Claude Code$/).waitFor();
  await page.getByText(/^ChatGPT plan\s*Pays for Codex$/).waitFor();
});
