import assert from "node:assert/strict";
import { PHONE, button, drive, land, send } from "./drive.mjs";

await drive(PHONE, async (page) => {
  const tab = (name) => page.getByRole("tab", { name }).click();
  const fits = async () => assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390));

  await button(page, "Try the sample app").click();
  await send(page, '<img src="x" onerror="throw 1"> Make it nicer');
  const log = page.getByRole("log");
  await log.getByText("scripted demo agent").waitFor();
  await log.getByText("or send another message").waitFor();
  await log.getByText('<img src="x"').waitFor();
  assert.equal(await log.locator("img").count(), 0);
  await fits();

  await tab("Preview");
  await page.frameLocator('iframe[title="Preview"]').getByText("Plants that are hard to kill").waitFor();
  await fits();

  await land(page, "Name the shop");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await fits();
  await tab("Chat");
  await log.getByText("Landed on main").waitFor();

  await page.reload();
  await log.getByText("Landed on main").waitFor();
});
