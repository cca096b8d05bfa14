import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { addProject, api, eventually, startChat, untilState } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive, land, send } from "../drive.mjs";
import { entry, showList } from "../shell.mjs";
import { log, logged, openChat } from "../talk.mjs";

const CHECK = "if [ -e slow ]; then sleep 600; fi\nif [ -e broken ]; then echo '<b>1 failed</b>'; exit 1; fi\n";
// In two pieces, so that this file does not itself look as if it held one.
const KEY = ["AKIA", "Q7RT2LMN5XWZ3BHD"].join("");

await drive(SIZE, async (page) => {
  await addProject("shop", { files: { "toyon.json": '{ "check": "sh check.sh" }', "check.sh": CHECK } });
  const chat = await startChat("shop", "Add a cart\nRUN: touch broken");
  const slow = await startChat("shop", "Slow one\nRUN: touch slow");
  const sheet = page.getByRole("dialog");
  const queue = page.getByRole("region", { name: "Landing queue" });
  const handovers = log(page).getByText("Toyon asked the agent to fix this");
  const untilTurns = (turns) => eventually(async () => (await logged(chat, "turn_ended")).length === turns);

  // A failed check goes to the agent once, in Toyon's name.
  await openChat(page, chat);
  await untilTurns(2);
  await handovers.waitFor();
  await button(log(page), "Run again").click();
  await log(page).getByText("<b>1 failed</b>").nth(1).waitFor();
  assert.equal(await log(page).locator(".message").count(), 1);

  await land(page, "Add a broken cart");
  await log(page).getByText("Not landed: the check failed").waitFor();
  await handovers.nth(1).click();
  await log(page).getByText("The check failed in a fresh container").waitFor();
  await untilTurns(3);
  await showList(page);
  await entry(page, /Add a cart.*Held/).click();

  await send(page, `RUN: rm broken; echo 'key = "${KEY}"' > cart.py; echo >> toyon.json\nSAY: The cart works.`);
  await log(page).getByText("Check passed").waitFor();
  await untilState(slow, "idle");
  await api("POST", `/chats/${slow}/land`, {});

  // Warnings lead to their files, and a secret needs a tick. The message has outlasted the failure.
  async function openSheet() {
    await page.getByRole("tab", { name: "Changes" }).click();
    await button(page, "Land").click();
  }
  await openSheet();
  await button(sheet, "cart.py:1").click();
  await page.waitForURL(/files\?path=cart.py&line=1/);
  await openSheet();
  await button(sheet, "toyon.json").waitFor();
  const message = sheet.getByRole("textbox", { name: "Commit message" });
  assert.equal(await message.inputValue(), "Add a broken cart");
  await button(sheet, "Use the agent’s words").click();
  await eventually(async () => (await message.inputValue()) === "Add a cart");
  assert.ok(await button(sheet, "Land").isDisabled());
  await checkAccessibility(page);
  await sheet.getByRole("checkbox").check();
  await button(sheet, "Land").click();

  // It waits behind a check that never ends, until that chat is withdrawn.
  await queue.getByText("2 of 2 in the queue").waitFor();
  await page.reload();
  await log(page).getByRole("list", { name: "Warnings" }).waitFor();
  await queue.getByRole("link", { name: "Slow one" }).waitFor();
  await checkAccessibility(page);
  await queue.getByRole("link", { name: "Slow one" }).click();
  await queue.getByText("1 of 2 in the queue").waitFor();
  await button(queue, "Withdraw").click();
  await log(page).getByText("took it out of the queue").waitFor();
  await queue.waitFor({ state: "hidden" });
  await showList(page);
  await entry(page, "Add a cart").click();
  await log(page).getByText("Landed on main").waitFor();
  const files = execFileSync("git", ["ls-tree", "--name-only", "main"], { cwd: join(process.env.HOME, "shop") });
  assert.equal(String(files), "cart.py\ncheck.sh\ntoyon.json\n");
});
