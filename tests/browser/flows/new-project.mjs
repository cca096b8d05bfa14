import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { api, makeRepository } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive, send } from "../drive.mjs";
import { heading } from "../shell.mjs";
import { logged, replies } from "../talk.mjs";

const GIT_SERVER = new URL("../../support/git-server.mjs", import.meta.url).pathname;

await drive(SIZE, async (page) => {
  makeRepository("recipes", { files: { "toyon.json": "{}" } });
  const server = spawn("node", [GIT_SERVER, process.env.HOME, "dev:secret"]);
  process.on("exit", () => server.kill());
  const origin = String(await once(server.stdout, "data"))
    .trim()
    .replace("//", "//dev:secret@");

  await heading(page, "Welcome to Toyon").waitFor();
  await checkAccessibility(page);
  const location = page.getByRole("textbox", { name: "Path or git URL" });
  await location.fill(`${origin}/missing`);
  await button(page, "Add project").click();
  await page.getByRole("alert").waitFor();
  assert.equal(await location.inputValue(), `${origin}/missing`);
  await location.fill(`${origin}/recipes`);
  await button(page, "Add project").click();

  await heading(page, "What should change in recipes?").waitFor();
  await page.getByLabel("Agent", { exact: true }).selectOption("scripted");
  await checkAccessibility(page);
  await send(page, "SAY: Cloned");
  await replies(page).getByText("Cloned").waitFor();

  await page.goto(at("/projects"));
  const sentence = "A page where my choir can sign up";
  await page.getByRole("textbox", { name: "What to build" }).fill(sentence);
  await page.getByLabel("Agent", { exact: true }).selectOption("scripted");
  await checkAccessibility(page);
  // A second try after the chat's request is lost makes no second project.
  await page.route("**/api/v1/chats", (route) => route.abort(), { times: 1 });
  await button(page, "Create project").click();
  await page.getByRole("alert").getByText("Toyon did not answer").waitFor();
  await button(page, "Create project").click();
  await heading(page, sentence).waitFor();
  assert.equal((await api("GET", "/projects")).length, 2);
  const [message] = await logged(page.url().split("/").at(-1), "user_message");
  assert.equal(message.text, sentence);
  assert.match(message.attachments.find(({ type }) => type === "note").text, /toyon\.json/);
});
