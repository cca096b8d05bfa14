import assert from "node:assert/strict";
import { api, untilState } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive, send } from "../drive.mjs";
import { TOKEN, hostRepository } from "../forge.mjs";
import { choose, heading } from "../shell.mjs";
import { input, log, logged, replies } from "../talk.mjs";

await drive(SIZE, async (page) => {
  const { control, push } = await hostRepository("shop", { "toyon.json": "{}" });
  const issue = await control("addIssue", { title: "The cart is missing", body: "Please add one.", comments: [] });
  await control("requireCheck", { name: "tests" });
  const sheet = page.getByRole("dialog");
  const agent = page.getByLabel("Agent", { exact: true }).first();

  // An issue's link is enough, on a server with no project and no token.
  await page.getByRole("textbox", { name: "Path or git URL" }).fill(issue);
  await agent.selectOption("scripted");
  await button(page, "Start a chat").click();
  await heading(page, "The cart is missing").waitFor();
  const chat = page.url().split("/").at(-1);
  await untilState(chat, "idle");

  // A sign-in link to a chat stays there.
  const { hash } = new URL((await api("POST", "/sign-in-links")).url);
  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await page.goto(at(`/chats/${chat}${hash}`));
  await send(page, 'RUN: echo cart > cart.js\nMARKDOWN: "There is a cart now.\\n\\nCommit message: Add a cart"');
  await replies(page).getByText("Add a cart").waitFor();
  assert.equal(page.url(), at(`/chats/${chat}`));

  await page.getByRole("tab", { name: "Changes" }).click();
  await button(page, "Land").click();
  await sheet.getByRole("textbox", { name: "Token" }).fill(TOKEN);
  assert.ok(await button(sheet, "Open pull request").isDisabled());
  await button(sheet, "Add token").click();
  const recap = sheet.getByRole("textbox", { name: "Recap" });
  await recap.fill(`${await recap.inputValue()} It is empty.`);
  await button(sheet, "Open pull request").click();
  await log(page).getByRole("link", { name: "Add a cart" }).waitFor();
  const [{ number, head, body }] = await control("pulls");
  assert.equal(body, "There is a cart now. It is empty.");

  // What others wrote stays text, and goes to the agent with one tap.
  await control("setCheck", { commit: head, name: "tests", state: "failed", log: "1 failed" });
  await control("review", {
    number,
    path: "cart.js",
    line: 1,
    text: "Needs a **total** ![x](https://x.invalid/a.png) <img src=x>",
  });
  await button(page, "Show the pull request").click();
  await sheet.getByText("<img src=x>").waitFor();
  assert.equal(await sheet.locator("img").count(), 0);
  await checkAccessibility(page);
  const sent = async () => (await logged(chat, "user_message")).at(-1).attachments.map(({ text }) => text);
  await button(sheet, "Send to agent: tests").click();
  await log(page).getByText("Fix what makes").waitFor();
  assert.match((await sent()).join(), /1 failed/);
  await button(page, "Show the pull request").click();
  await button(sheet, "Send all to agent").click();
  await log(page).getByText("address its review").waitFor();
  assert.match((await sent())[1], /Needs a/);
  await untilState(chat, "idle");

  await button(page, "Show the pull request").click();
  await sheet.getByText("It cannot be merged yet").waitFor();
  await button(sheet, "Merge when ready").click();
  await log(page).getByText(`Pull request #${number} merges when ready`).waitFor();
  await button(page, "Show the pull request").click();
  await button(sheet, "Cancel auto-merge").click();
  await button(sheet, "Merge when ready").waitFor();
  await control("setCheck", { commit: head, name: "tests", state: "passed", log: "" });
  await button(sheet, "Refresh").click();
  await button(sheet, "Merge").click();
  await log(page).getByText(`Pull request #${number} was merged`).waitFor();
  assert.equal((await control("pulls"))[0].state, "merged");

  await choose(page, "Chat actions", "Get with git");
  await sheet.getByText(`git clone ${at(`/git/${chat}`)}`).waitFor();

  // The composer takes a link, or a branch with no message.
  push("main:refs/heads/spring-sale");
  await page.goto(at("/new?agent=scripted"));
  await input(page).fill(`${issue} SAY: Again`);
  await heading(page, "Start on issue #1").waitFor();
  await button(page, "Send").click();
  await replies(page).getByText("Again").waitFor();
  await page.goto(at("/new?agent=scripted"));
  await button(page, "Start from: main").click();
  await sheet.getByRole("option", { name: "The cart is missing" }).waitFor();
  await sheet.getByRole("option", { name: "spring-sale" }).click();
  await button(page, "Send").click();
  await log(page).getByText("Took in the commits of spring-sale").waitFor();

  await page.goto(at("/settings"));
  const access = page.getByRole("region", { name: "Git access" });
  await button(access, "Make an SSH key").click();
  await sheet.getByRole("textbox", { name: "Host or repository" }).fill("git.example/dev/shop");
  await sheet.getByRole("checkbox").check();
  await button(sheet, "Make the key").click();
  await access.getByText(/^ssh-ed25519 /).waitFor();
  await access.getByRole("button", { name: /^Remove your token/ }).click();
  await button(sheet, "Remove").click();
  await access.getByText("Your token").waitFor({ state: "hidden" });
  assert.deepEqual(
    (await api("GET", "/git-credentials")).map(({ address, shared }) => [address, shared]),
    [["ssh://git.example/dev/shop", true]],
  );
});
